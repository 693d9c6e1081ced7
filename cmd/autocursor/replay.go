package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/autocursor/autocursor/internal/journal"
	"github.com/autocursor/autocursor/internal/replay"
	page "github.com/autocursor/autocursor/internal/replay/report"
	"github.com/autocursor/autocursor/internal/textfile"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/orchestrator"
)

type replayFlags struct {
	speed                float64
	round                int
	html                 string
	follow, verify, json bool
}

func newReplay(a *app) *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay [LOG]",
		Short: "Play a run back, or write it as a web page",
		Long: "Play a run back, by default the latest, with long waits shortened. Auto-Cursor's logs play too.\n" +
			"Keys: " + replay.KeysHint,
		Example: "  autocursor replay --speed 4\n  autocursor replay --html night.html\n  autocursor replay --follow",
		Args:    between(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.vet(cmd.Flags().Changed); err != nil {
				return usageError(cmd, err)
			}
			path, err := a.findLog(args)
			if err != nil {
				return err
			}
			return a.replay(cmd.Context(), path, f)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().Float64Var(&f.speed, "speed", 1, "play `N` times as fast; 0 does not wait at all")
	cmd.Flags().IntVar(&f.round, "round", 0, "start at round `N`")
	cmd.Flags().BoolVarP(&f.follow, "follow", "f", false, "keep up with a run in progress")
	cmd.Flags().StringVar(&f.html, "html", "", "write the run as one web page to `FILE`")
	cmd.Flags().BoolVar(&f.verify, "verify", false, "check that today's code decides as the log says")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the events as JSON, one a line")
	return cmd
}

func (f replayFlags) vet(given func(string) bool) error {
	switch {
	case f.speed < 0 || math.IsNaN(f.speed):
		return errors.New("--speed takes a number from 0 up")
	case f.round < 0:
		return errors.New("--round takes a number from 0 up")
	case given("html") && f.html == "":
		return errors.New("--html needs the name of a file")
	case (f.verify || f.html != "") && (f.follow || f.round > 0):
		return errors.New("--html and --verify take the whole log as it is now: leave out --follow and --round")
	}
	return nil
}

func (a *app) replay(ctx context.Context, path string, f replayFlags) error {
	if f.html != "" {
		if err := a.writePage(path, f); err != nil || !f.verify && !f.json {
			return err
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	log, err := a.openLog(ctx, path, f.follow)
	if err != nil {
		return badInput(err)
	}
	defer log.Close()
	switch {
	case f.verify:
		return a.verify(log, f.json)
	case f.json:
		err = a.printEvents(ctx, log, f.round)
	default:
		err = a.play(ctx, log, path, f)
	}
	switch {
	case errors.Is(err, replay.ErrQuit):
		return nil
	case errors.Is(err, context.Canceled):
		return exitStatus(exitCodes[orchestrator.Interrupted])
	case err != nil:
		return badInput(err)
	}
	screen := view.On(a.forPeople(f.json))
	if showRemarks(screen, log); !log.Ended() && !f.json {
		screen.Steps(a.stepsWithNoEnd(ctx, log, path))
	}
	return nil
}

func (a *app) openLog(ctx context.Context, path string, follow bool) (*replay.Log, error) {
	if !follow {
		return replay.Open(path)
	}
	runs, err := a.registry()
	if err != nil {
		return nil, err
	}
	return replay.Follow(ctx, runs, path)
}

func (a *app) play(ctx context.Context, log *replay.Log, path string, f replayFlags) error {
	screen, player := view.On(a.out), replay.Player{Round: f.round, Live: f.follow}
	if screen.Interactive() && !f.follow && f.speed > 0 {
		player.Speed = min(max(f.speed, replay.MinSpeed), replay.MaxSpeed)
	}
	hint := ""
	if screen.Interactive() && (f.follow || f.speed > 0) {
		if before, err := term.MakeRaw(int(a.in.Fd())); err == nil { // with no keyboard, it simply plays
			defer func() { _ = term.Restore(int(a.in.Fd()), before) }()
			screen, player.Keys, hint = screen.InRawMode(), replay.ReadKeys(ctx, a.in), replay.KeysHint
		}
	}
	player.View = view.NewRun(screen)
	player.View.Keys, player.View.Log = hint, path
	player.View.Next = func(start orchestrator.Start, end orchestrator.End) [][2]string {
		return replay.StepsAfter(a.nameFor(path), start, end)
	}
	return player.Play(ctx, log)
}

// nameFor returns the run's name if that finds this log again, and otherwise its path.
func (a *app) nameFor(path string) string {
	if found, err := a.findLog([]string{journal.NameOf(path)}); err == nil && found == path {
		return journal.NameOf(path)
	}
	return path
}

func (a *app) stepsWithNoEnd(ctx context.Context, log *replay.Log, path string) [][2]string {
	steps := replay.NextStepsFor(a.nameFor(path), orchestrator.End{})
	pageOnly := steps[len(steps)-1:]
	if runs, err := a.registry(); err == nil {
		if entry, ok := runs.Find(journal.NameOf(path)); ok && entry.Live(ctx) {
			return slices.Insert(pageOnly, 0, [2]string{"to watch", "autocursor replay " + entry.Name + " --follow"})
		}
	}
	if log.Foreign() {
		return pageOnly
	}
	return steps
}

func showRemarks(screen view.Screen, log *replay.Log) {
	for _, line := range log.Remarks().Lines {
		screen.Remark(line)
	}
}

func (a *app) printEvents(ctx context.Context, log *replay.Log, round int) error {
	e, err := log.From(round, func(orchestrator.Event) {})
	for ; err == nil && ctx.Err() == nil; e, err = log.Next() {
		if err := a.printHarmlessJSON(e); err != nil {
			return err
		}
	}
	if errors.Is(err, io.EOF) || err == nil {
		return ctx.Err()
	}
	return err
}

// printHarmlessJSON is printJSON for text from a log, which may come from anybody.
func (a *app) printHarmlessJSON(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(a.out, view.HarmlessJSON(data))
	return err
}

func (a *app) verify(log *replay.Log, asJSON bool) error {
	v, err := log.Verify()
	if err != nil {
		return badInput(err)
	}
	screen := view.On(a.forPeople(asJSON))
	if d := v.Difference; d == nil {
		screen.Finding(view.Good, "same", "today's code decides as the log says, over "+view.Count(v.Events, "event"), "")
	} else {
		screen.Finding(view.Bad, "differs", fmt.Sprintf("at line %d, in round %d", d.Line, d.Round), "")
		screen.Field("logged", describe(&d.Logged))
		screen.Field("today", describe(d.Today))
	}
	if showRemarks(screen, log); asJSON {
		err = a.printHarmlessJSON(v)
	}
	if err == nil && v.Difference != nil {
		return exitStatus(exitError)
	}
	return err
}

func describe(e *orchestrator.Event) string {
	if e == nil {
		return "no decision yet: it would first look, wait or run a check"
	}
	var text bytes.Buffer
	fields := json.NewEncoder(&text)
	fields.SetEscapeHTML(false)
	_ = fields.Encode(e.Body) // what was read as JSON can be written as JSON
	return e.Body.Type() + " " + string(bytes.TrimSpace(text.Bytes()))
}

func (a *app) writePage(log string, f replayFlags) error {
	if info, err := os.Stat(f.html); err == nil && !info.Mode().IsRegular() {
		return badInputf("%s is not a plain file: give --html a name such as night.html", f.html)
	}
	if replay.IsLog(f.html) {
		return badInputf("%s is a run's log, and the page would replace it: give --html another name", f.html)
	}
	var html bytes.Buffer
	if err := page.Write(&html, log); err != nil {
		return badInput(err)
	}
	if err := textfile.WriteAtomically(f.html, html.Bytes(), 0o600); err != nil {
		return fmt.Errorf("the page cannot be written to %s: %w", f.html, err)
	}
	_, err := fmt.Fprintf(a.forPeople(f.json), "Wrote %s (%s). Open it in a browser.\n", view.Harmless(f.html), view.Size(int64(html.Len())))
	return err
}
