package replay

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/autocursor/autocursor/internal/platform/registry"
	"github.com/autocursor/autocursor/internal/runlog"
	"github.com/autocursor/autocursor/internal/runlog/journal"
	"github.com/autocursor/autocursor/internal/secrets"
	"github.com/autocursor/autocursor/internal/text/textfile"
	"github.com/autocursor/autocursor/orchestrator"
)

// Source is what this computer knows of runs, beside their logs. The zero value knows nothing.
type Source struct {
	Runs registry.Registry
	// Hide, if set, masks the user's own keys.
	Hide func(string) string
	// Served means that the log is a copy of one on a team's server, where no command can name it. Live is then how its run stands.
	Served, Live bool
}

// Mask hides the secrets in text that has come from the project in dir, and that no run has masked.
func (s Source) Mask(text, dir string) string {
	if text == "" {
		return ""
	}
	if s.Hide != nil {
		text = s.Hide(text)
	}
	if dir == "" {
		return secrets.New(nil).Mask(text)
	}
	return secrets.New(nil, dir).Mask(text)
}

// Run is a log that has been read to its end, with the run's folder. It must be closed.
type Run struct {
	runlog.Model
	Path    string
	State   State
	Remarks Remarks
	Folder  Folder
	// Project is the user's own folder, if this computer knows it.
	Project string

	source Source
	work   work
}

// Read adds a log up. visit, if set, gets each event once the run has taken it.
func (s Source) Read(ctx context.Context, path string, visit func(*Run, orchestrator.Event)) (_ *Run, err error) {
	r := &Run{Path: path, State: Killed, source: s}
	live := s.Live || IsLive(ctx, s.Runs, path) // asked first: a run that ends meanwhile must not look killed
	r.Remarks, err = Each(path, func(e orchestrator.Event) {
		r.Add(e)
		r.work.add(e)
		if visit != nil {
			visit(r, e)
		}
	})
	switch {
	case err != nil:
		return nil, err
	case r.End != nil:
		r.State = Ended
	case live:
		r.State = Live
	}
	r.Foreign, r.Folder = r.Remarks.Foreign, openFolder(path, r.Name)
	r.LogPath, r.LogName = path, r.nameFor()
	if entry, known := s.Runs.Find(journal.NameOf(path)); known && s.Runs.Dir != "" {
		r.Project = entry.Project
	}
	return r, ctx.Err()
}

// Close lets the run's folder go.
func (r *Run) Close() { r.Folder.close() }

// nameFor calls a run by its name while its log is where it was written, and else by the log's path.
func (r *Run) nameFor() string {
	if now, err := filepath.EvalSymlinks(r.Path); err == nil {
		if now, err = filepath.Abs(now); err == nil && now == r.Start().Log && !r.Foreign {
			return journal.NameOf(r.Path)
		}
	}
	return r.Path
}

// IsLive reports whether a process on this computer is writing the log at path.
func IsLive(ctx context.Context, runs registry.Registry, path string) bool {
	if runs.Dir == "" {
		return false
	}
	entry, known := runs.Find(journal.NameOf(path))
	return known && (isGone(entry.Log) || textfile.SameFile(entry.Log, path)) && entry.Live(ctx)
}

// WhyNoEnd says how a run stands whose log has no end.
func WhyNoEnd(m *runlog.Model, live bool) string {
	where := "before round 1"
	if m.Round > 0 {
		where = fmt.Sprintf("in round %d", m.Round)
	}
	if m.Step != "" {
		where += ", while " + string(m.Step)
	}
	if m.Step == runlog.Waiting {
		where += " for the agent"
	}
	if live {
		return "its log so far stops " + where
	}
	return "its log stops " + where + ". It has no end, and no process on this computer is writing it"
}

func isAt(dir, name, path string) bool {
	return textfile.SameFile(filepath.Join(dir, filepath.FromSlash(name)), path)
}
