package team

import (
	"reflect"
	"testing"

	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/orchestrator"
)

func TestNoStepTakesARunBeyondTheMostRounds(t *testing.T) {
	type steps = runlog.NextSteps
	resume, accept := runlog.NextStep{Kind: runlog.Resume}, runlog.NextStep{Kind: runlog.Accept}
	resumeUpTo := func(rounds int) runlog.NextStep { return runlog.NextStep{Kind: runlog.Resume, MaxRounds: rounds} }
	for name, c := range map[string]struct {
		outcome       orchestrator.Outcome
		round         int
		offered, want steps
	}{
		"one round is left":         {orchestrator.MaxRounds, maxRounds - 1, steps{resumeUpTo(maxRounds + 4)}, steps{resumeUpTo(maxRounds)}},
		"none is left":              {orchestrator.MaxRounds, maxRounds, steps{resumeUpTo(maxRounds + 5)}, steps{}},
		"restoring tests takes one": {orchestrator.TestsChanged, maxRounds, steps{accept, resume}, steps{accept}},
		"the last one may be ended": {orchestrator.Interrupted, maxRounds, steps{resume}, steps{resume}},
		"a step needs a terminal":   {orchestrator.Stuck, 1, steps{{Kind: runlog.Rollback}, resume}, steps{resume}},
	} {
		if got := memberSteps(store.Run{Outcome: c.outcome, Round: c.round}, c.offered); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
