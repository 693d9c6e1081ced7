package vision_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/vision"
)

type parrot []byte

func (p parrot) Complete(context.Context, string, string, [][]byte, json.RawMessage) (json.RawMessage, cursor.Usage, error) {
	return json.RawMessage(p), cursor.Usage{}, nil
}

func FuzzNoAnswerOfAModelOverrulesThePixels(f *testing.F) {
	f.Add([]byte(`{"status":"idle","messages":[{"role":"human","text":"go"}],"test_command":"make te…"}`))
	f.Add([]byte(`{"status":"error","retry":{"label":"Resume","x":-5,"y":1e300}}`))
	f.Add([]byte(`{"status":"waiting_approval","approval":{"command":"ls","buttons":[{"label":"Run","x":9,"y":9},{"label":"Skip"}],` +
		`"questions":[{"text":"Which?","options":[{"label":"A","x":1e9}]}]}}`))
	busy := window(1, false, vision.StopSquare)
	f.Fuzz(func(t *testing.T, answer []byte) {
		r, err := vision.NewModelReader(parrot(answer)).Read(t.Context(), busy.frame())
		if err != nil || r.Status == cursor.Idle || r.Status == cursor.Errored || r.State().AgentStatus != r.Status {
			t.Fatalf("under a stop button, the status is %q (%v)", r.Status, err)
		}
		if r.Approval == nil {
			return
		}
		for _, b := range r.Approval.Buttons {
			if !b.Box.Bounds().In(r.Regions.Chat.Bounds()) {
				t.Errorf("%q would be pressed at %v, outside the chat", b.Label, b.Box)
			}
		}
	})
}
