package screen_test

import (
	"slices"
	"testing"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/standin"
)

func (r *rig) pressOf(actions []cursor.Action, kind cursor.ActionType) cursor.Command {
	r.t.Helper()
	action, ok := cursor.FindAction(actions, kind)
	if !ok {
		r.t.Fatalf("no %s among %+v", kind, actions)
	}
	return cursor.Command{Kind: cursor.Press, ID: action.ID}
}

func TestApprovals(t *testing.T) {
	ask := standin.Step{Run: "echo hello", Ask: true}
	r := newRig(t, does(ask, ask, standin.Step{Say: finished}))
	r.send("run it twice")
	first := r.await(cursor.WaitingApproval).PendingApprovals[0]
	if again := r.await(cursor.WaitingApproval).PendingApprovals[0]; first.Command != "echo hello" || again.ID != first.ID {
		t.Fatalf("the card read %+v, then %+v", first, again)
	}
	r.refuses(r.prompt("Enter would approve"), cursor.ErrNotReady)
	r.do(r.pressOf(first.Actions, cursor.ActionRun))

	second := r.await(cursor.WaitingApproval).PendingApprovals[0]
	r.refuses(r.pressOf(first.Actions, cursor.ActionRun), cursor.ErrGone)
	r.do(r.pressOf(second.Actions, cursor.ActionSkip))
	r.await(cursor.Idle)
	if got := r.Counts().Approvals; len(got) != 2 || got[0].Button != "Run" || got[1].Button != "Skip" {
		t.Errorf("pressed %+v, want Run and Skip", got)
	}
}

func TestErrorCardIsRetried(t *testing.T) {
	r := newRig(t, does(standin.Step{Error: standin.ProviderTrouble}, standin.Step{Say: finished}))
	r.send("fail once")
	failure := r.await(cursor.Errored).Error
	if failure.Kind != cursor.TransientError {
		t.Errorf("the error is %+v", failure)
	}
	r.do(r.pressOf(failure.Actions, cursor.ActionRetry))
	if reply := r.reply(); reply.TestCommand != "pytest -q" {
		t.Errorf("the reply is %+v", reply)
	}
}

func TestQuestionsAreAnswered(t *testing.T) {
	r := newRig(t, does(standin.Step{Questions: []standin.Question{{Text: "Which database should it use?", Options: []string{"Postgres", "SQLite"}}}}, standin.Step{Say: finished}))
	r.send("ask me")
	questions := r.await(cursor.WaitingApproval).Questionnaire
	if questions == nil {
		t.Fatal("the card was not read as questions")
	}
	r.do(cursor.Command{Kind: cursor.AnswerQuestions, ID: questions.ID, Answers: []cursor.Answer{{Letters: []string{"B"}}}})
	r.await(cursor.Idle)
	if got := r.Counts().Answers; len(got) != 1 || !slices.Equal(got[0], []string{"SQLite"}) {
		t.Errorf("Cursor got the answers %q", got)
	}
}
