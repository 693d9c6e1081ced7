package cdp

import (
	"context"
	"slices"

	"github.com/autocursor/autocursor/cursor"
)

const awayReason = "another chat is open in Cursor: open the run's chat again"

// home is the chat that a run's last prompt went to. What another chat shows says nothing of that turn.
type home struct {
	marker cursor.Marker
	// id is "" until a new chat shows the prompt, since its id may change with that.
	id string
	// session is the one in which it was last open, and ended means that it was idle then.
	session *session
	ended   bool
}

// makeHome holds the channel to the open chat, which is getting m's prompt.
func (c *Channel) makeHome(m cursor.Marker) {
	if !c.opts.KeepChat {
		return
	}
	c.home = home{marker: m, session: c.session}
	if len(c.chat.messages) > 0 {
		c.home.id = c.sight.Chat
	}
}

// ForgetChat lets the channel follow whichever chat is open, until its next prompt.
func (c *Channel) ForgetChat() { c.home = home{} }

// noteHome keeps up with the run's chat while that is open. Under a new id, it is known by its prompt.
func (c *Channel) noteHome() {
	h := &c.home
	if h.marker != (cursor.Marker{}) && (h.id == c.sight.Chat || !c.homeHasTab() && hasPrompt(c.chat.messages, h.marker)) {
		h.id, h.session = c.sight.Chat, c.session
		h.ended = c.judge().status == cursor.Idle
	}
}

func (c *Channel) homeHasTab() bool {
	return slices.ContainsFunc(c.sight.Tabs, func(t cursor.Tab) bool { return t.ComposerID == c.home.id })
}

// away reports whether another chat is open in place of the run's. One that has no tab is worth
// waiting for only in mid-turn, and not after a reload or a restart, which may have changed its id.
func (c *Channel) away() bool {
	h := &c.home
	if h.id == "" || c.sight.Chat == "" || c.sight.Chat == h.id {
		return false
	}
	return c.homeHasTab() || !h.ended && h.session == c.session
}

// goHomeFor opens the run's chat again, if the command is meant for that.
func (c *Channel) goHomeFor(ctx context.Context, kind cursor.CommandKind) error {
	switch {
	case !c.away() || kind == cursor.NewChat || kind == cursor.SwitchTab || kind == cursor.RunInTerminal:
		return nil
	case !c.homeHasTab():
		return gone("the tab of the run's chat")
	case kind == cursor.Reveal && c.sight.drafted(): // the user's next keys would land in the run's chat
		return notReady("the user is writing in another chat")
	}
	return c.openTab(ctx, c.home.id)
}
