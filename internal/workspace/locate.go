package workspace

import (
	"fmt"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/title"
)

// Locate returns the folder that Cursor works in: the one that the user named, the one that
// the channel knows, or the current one if the window's title names it. It is "" if that cannot be told.
func Locate(named string, state cursor.State) (dir, warning string) {
	shown := state.WindowTitle()
	open, _ := Resolve(state.Workspace) // one that is not on this machine stays unknown
	switch {
	case named == "" && state.Workspace != "":
		return open, ""
	case named == "":
		if here, err := Resolve("."); err == nil && title.Names(shown, here) {
			return here, ""
		}
	case shown != "" && open != named && !title.Names(shown, named):
		return named, fmt.Sprintf("Cursor's window is titled %q, which does not name the workspace: make sure that it has %s open", shown, named)
	}
	return named, ""
}
