package session

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/cli"
	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/plan"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/orchestrator"
)

// confirmRerun speaks up if a list is started afresh in the cloud, where `resume` would take up its agents. With nobody to ask, it goes on.
func confirmRerun(ctx context.Context, a *cli.App, opts Options, p *plan.Plan) error {
	run := unfinishedInCloud(a, opts, p)
	if run == "" {
		return nil
	}
	a.Warn(fmt.Sprintf("%s was begun in the cloud and is not finished. This starts again, and pays for a new agent for each open task. "+
		"`autocursor resume %s` goes on with the earlier agents.", filepath.Base(p.Path), run))
	if a.CanAsk() && !a.Confirm(ctx, "Start again?") {
		return cli.BadInputf("nothing was launched")
	}
	return nil
}

// unfinishedInCloud names the cloud run that an open task of the list has had, or returns "".
func unfinishedInCloud(a *cli.App, opts Options, p *plan.Plan) string {
	cfg, err := a.LoadConfig()
	if err != nil {
		return "" // the run reports it, like the faults below
	}
	if names, _ := (link.Options{Config: cfg, Channel: opts.Channel}).Names(); !slices.Contains(names, link.ByCloud) {
		return ""
	}
	service, err := cloud.Configured(cfg)
	if err != nil {
		return ""
	}
	launches, _ := service.Ledger.Launches()
	tasks, mask := slices.Clone(p.Tasks), secrets.New(cfg.Secrets()).Mask
	for _, l := range launches { // newest first, so only a task's last try counts
		start := startOf(l.Log)
		i := slices.IndexFunc(tasks, func(t plan.Task) bool { return start.Task == mask(t.Settings(p.Path, p.Settings).Task) })
		if i < 0 || !strings.HasPrefix(start.Setup[setupPlan], positionPrefix(p.Path)) {
			continue
		}
		var history orchestrator.History
		_, _ = journal.Each(l.Log, history.Add) // with no end, it is not done
		if end, _ := history.End(); end.Outcome != orchestrator.Done {
			return l.Run
		}
		tasks = slices.Delete(tasks, i, i+1)
	}
	return ""
}

// startOf reads no more of a log than its first event. It is zero if that cannot be read.
func startOf(log string) orchestrator.Start {
	file, err := os.Open(log)
	if err != nil {
		return orchestrator.Start{}
	}
	defer file.Close()
	first, _ := journal.NewReader(file).Next()
	start, _ := first.Body.(orchestrator.Start)
	return start
}
