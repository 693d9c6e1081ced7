package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/modelname"
	"github.com/autocursor/autocursor/internal/view"
)

// offeredModel is one line of `autocursor models`.
type offeredModel struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Current bool   `json:"current"`
}

func newModels(a *app) *cobra.Command {
	var channel string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "models",
		Short: "List the models that Cursor offers, for --model",
		Long:  "List the models that Cursor offers, for `autocursor run --model`. No prompt is sent.",
		Args:  between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			models, err := a.listModels(cmd.Context(), channel)
			if err != nil {
				return err
			}
			if asJSON {
				return a.printJSON(models)
			}
			rows := make([]view.Row, len(models))
			for i, m := range models {
				if rows[i] = (view.Row{Mark: view.Unmarked, Cells: []string{m.Name, m.ID}}); m.Current {
					rows[i].Mark = view.Good
				}
			}
			view.On(a.out).Table([]string{"NAME", "ID"}, rows)
			return nil
		},
	}
	addChannelFlag(cmd, &channel)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func (a *app) listModels(ctx context.Context, channel string) ([]offeredModel, error) {
	cfg, err := a.loadConfig()
	if err != nil {
		return nil, err
	}
	l, err := a.connect(ctx, link.Options{Config: cfg, Channel: channel, Note: func(cursor.Note) {}})
	if err != nil {
		return nil, err
	}
	defer l.Close()
	state, err := l.Channel.Read(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := l.Channel.Do(ctx, cursor.Command{Kind: cursor.ListModels})
	if errors.Is(err, cursor.ErrUnsupported) {
		return nil, badInputf("no models are listed by %s: use Cursor's own agent with --channel acp, or --channel cdp", state.Channel)
	}
	models := make([]offeredModel, len(listed.Choices))
	for i, c := range listed.Choices {
		models[i] = offeredModel{c.ID, c.Label, c.ID == state.Model.CurrentID || state.Model.CurrentID == "" && c.Label == state.Model.Current}
	}
	return models, err
}

// chooseModel sets the model that --model names. Where that cannot be done, the run says so and goes on.
func (s *session) chooseModel(ctx context.Context) {
	if s.flags.model == "" || s.link.Cloud != nil { // see settleInCloud
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if err := s.setModel(ctx); err != nil {
		s.warning(fmt.Sprintf("--model %s was not set, so Cursor keeps the model that it has: %v", s.flags.model, err))
	}
}

func (s *session) setModel(ctx context.Context) error {
	listed, err := s.channel.Do(ctx, cursor.Command{Kind: cursor.ListModels})
	if err != nil {
		return err
	}
	model, notice, found := modelname.Match(s.flags.model, listed.Choices)
	if !found {
		return errors.New("it is not among those that `autocursor models` lists")
	}
	if _, err := s.channel.Do(ctx, cursor.Command{Kind: cursor.SetModel, ID: model.ID}); err != nil {
		return err
	}
	if notice != "" {
		s.warning(notice)
	} else {
		s.note(cursor.Note{Kind: cursor.NoteInfo, Text: "The model is " + model.ID + "."})
	}
	return nil
}
