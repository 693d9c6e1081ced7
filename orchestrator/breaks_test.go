package orchestrator_test

import (
	"context"
	"strings"
	"testing"
	"time"

	. "github.com/autocursor/autocursor/orchestrator" //nolint:revive // the tests read better in the package's own words
)

// recordingWorkspace keeps the last request for a full survey.
type recordingWorkspace struct {
	*world
	last SurveyRequest
}

func (r *recordingWorkspace) Survey(ctx context.Context, req SurveyRequest) (Survey, error) {
	if !req.AfterChecks {
		r.last = req
	}
	return r.world.Survey(ctx, req)
}

func TestOnlyChangesAfterACleanEndAreTheUsers(t *testing.T) {
	for how, wantEdits := range map[string]int{"out of rounds": 1, "interrupted": 1, "killed after it is logged": 0} {
		inWorld(t, func(w *world) {
			ctx, cancel := context.WithCancel(w.t.Context())
			defer cancel()
			w.scripts = []script{fiddles(1)[0].after(working(time.Minute)), fixes, fixes}
			w.afterEvent = func() {
				if _, sent := w.events[len(w.events)-1].Body.(Delivered); sent && how == "interrupted" {
					cancel()
				} else if sent && wantEdits == 0 {
					panic(killed{})
				}
			}
			w.runUntilKilled(ctx, Settings{Checks: pytest, Budget: Budget{MaxRounds: 1}})
			w.afterEvent, w.files["test"] = nil, "corrected"

			loop, files := w.newLoop(), &recordingWorkspace{world: w}
			loop.Workspace = files
			if _, err := loop.Resume(w.t.Context(), w.history(), Resumed{Budget: Budget{MaxRounds: 3}}); err != nil {
				w.t.Fatal(err)
			}
			w.history()
			edits := files.last.Edits
			if len(edits) != wantEdits || files.last.Checked == "" {
				w.t.Fatalf("%s: got %+v", how, files.last)
			}
			for _, e := range edits {
				if strings.Contains(e.From, "corrected") || !strings.Contains(e.To, "corrected") {
					w.t.Errorf("%s: got %+v", how, e)
				}
			}
		})
	}
}
