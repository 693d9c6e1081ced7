package memories

import (
	"fmt"
	"strings"

	"github.com/autocursor/autocursor/internal/memory/mcpserver"
	"github.com/autocursor/autocursor/internal/platform/registry"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/runlog/journal"
	"github.com/autocursor/autocursor/internal/text/prose"
	"github.com/autocursor/autocursor/orchestrator"
)

const (
	maxLineBytes = 1 << 10
	maxLines     = 10 // of one list
)

// ReadRun tells the MCP server of a run, from its log.
func ReadRun(entry registry.Entry, isLive bool) (result mcpserver.Run, err error) {
	var model runlog.Model
	_, err = journal.Each(entry.Log, func(e orchestrator.Event) {
		model.Add(e)
		switch b := e.Body.(type) {
		case orchestrator.Start:
			result.ConfigPath, result.Checks = b.Setup.Config, b.Checks
		case orchestrator.Resumed:
			result.ConfigPath = b.Setup.Config
		case orchestrator.CheckPlan:
			if b.Source == orchestrator.FromProject {
				result.Checks = b.Commands
			}
		}
	})
	if err != nil {
		return result, fmt.Errorf("the log of the run %s cannot be read: %w", entry.Name, err)
	}
	r := model.Run
	result.Round, result.Checking, result.Status = r.Round, r.Step == runlog.Checking, statusText(entry, r, result.Checks, isLive)
	return result, nil
}

func statusText(entry registry.Entry, r runlog.Run, checks []string, isLive bool) string {
	lines := []string{headline(r, isLive), "Project: " + entry.Folder(), "Task: " + short(r.Task)}
	if len(checks) > 0 {
		lines = append(lines, "Checked with: `"+short(strings.Join(checks, "` and `"))+"`")
	}
	for _, round := range r.Rounds[max(0, len(r.Rounds)-maxLines):] {
		for _, c := range round.Checks {
			lines = append(lines, short(fmt.Sprintf("Round %d: %s %s", round.Number, orchestrator.CheckName(c.Command), c.Result)))
		}
		if round.Finding != "" {
			lines = append(lines, short(fmt.Sprintf("Round %d was judged %s: %s", round.Number, round.Finding, round.Reason)))
		}
	}
	for _, g := range r.Guidance[max(0, len(r.Guidance)-maxLines):] {
		lines = append(lines, "The user added: "+short(g))
	}
	return strings.Join(lines, "\n")
}

func headline(r runlog.Run, isLive bool) string {
	switch {
	case r.End != nil:
		return fmt.Sprintf("No run is going. The last one ended as %s in round %d: %s", r.End.Outcome, r.End.Rounds, short(r.End.Reason))
	case !isLive:
		return fmt.Sprintf("No run is going. The last one was cut off in round %d.", r.Round)
	case r.Paused:
		r.Step = "paused"
	}
	return fmt.Sprintf("A run is going: round %d of %d, %s.", r.Round, r.MaxRounds, r.Step)
}

func short(text string) string { return prose.Clip(text, maxLineBytes) }
