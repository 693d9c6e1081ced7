package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/channel/screen"
	"github.com/autocursor/autocursor/internal/config"
	"github.com/autocursor/autocursor/internal/desktop"
	"github.com/autocursor/autocursor/internal/link"
	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/internal/view"
	"github.com/autocursor/autocursor/internal/wizard"
	"github.com/autocursor/autocursor/orchestrator"
	"github.com/autocursor/autocursor/vision"
)

// calibration is one call of `autocursor calibrate`.
type calibration struct {
	*app
	auto, verify, json, terminal, page, save bool
	image                                    string

	wizard *wizard.Wizard
	desk   desktop.Desktop // nil with --image
}

func newCalibrate(a *app) *cobra.Command {
	c := &calibration{app: a}
	cmd := &cobra.Command{
		Use:   "calibrate",
		Short: "Find Cursor's chat, composer and terminal, and save where they are",
		Long: "Find Cursor's chat, composer, terminal and timestamp, and show them in a local page, where you\n" +
			"can drag them and see what is read. With no browser it works in the terminal.",
		Example: "  autocursor calibrate\n  autocursor calibrate --verify\n  autocursor calibrate --image screenshot.png --json",
		Args:    between(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := c.vetFlags(cmd); err != nil {
				return usageError(cmd, err)
			}
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&c.auto, "auto", false, "ask nothing, and save what is found")
	flags.StringVar(&c.image, "image", "", "work on a screenshot `FILE` instead of the screen")
	flags.BoolVar(&c.save, "save", false, "with --image of your whole screen: ask nothing, and save what is found")
	flags.BoolVar(&c.verify, "verify", false, "say whether the configured regions hold, and save a picture of them")
	flags.BoolVar(&c.json, "json", false, "ask nothing, and print the regions as JSON")
	flags.BoolVar(&c.terminal, "terminal", false, "point at the corners from the terminal, even if there is a browser")
	flags.BoolVar(&c.page, "page", false, "use the page, even if no browser starts by itself")
	return cmd
}

func (c *calibration) vetFlags(cmd *cobra.Command) error {
	given := map[string]bool{
		"auto": c.auto, "verify": c.verify, "json": c.json, "save": c.save, "terminal": c.terminal, "page": c.page, "image": c.image != "",
	}
	for _, clash := range [][]string{
		{"terminal", "page", "auto", "verify", "json", "save", "image"}, {"page", "auto", "verify", "json", "save"}, {"verify", "save"},
	} {
		if i := slices.IndexFunc(clash[1:], func(name string) bool { return given[name] }); i >= 0 && given[clash[0]] {
			return fmt.Errorf("--%s and --%s do not go together", clash[0], clash[1+i])
		}
	}
	if cmd.Flags().Changed("image") && c.image == "" {
		return errors.New("--image is empty: name a PNG, JPEG or WebP file")
	}
	return nil
}

func (c *calibration) run(ctx context.Context) error {
	cfg, err := config.Load(config.Options{Path: c.configPath, Calibrating: !c.verify})
	if err != nil {
		return badInput(err)
	}
	for _, w := range cfg.Warnings {
		c.warn(w)
	}
	err = c.open(cfg)
	if c.desk != nil {
		defer c.desk.Close()
	}
	switch {
	case err != nil:
		return badInput(err)
	case c.verify:
		err = c.runVerify(ctx, cfg)
	case c.terminal || c.page || !c.auto && !c.json && !c.save && c.canAsk():
		err = c.runWizard(ctx)
	default:
		err = c.runAuto(ctx)
	}
	switch {
	case errors.Is(err, wizard.ErrCancelled):
		fmt.Fprintln(c.err, "Cancelled. Nothing was changed.")
		return exitStatus(exitCodes[orchestrator.Interrupted])
	case errors.As(err, new(*wizard.NoChatError)), errors.As(err, new(*screen.SetupError)), errors.Is(err, wizard.ErrCutting):
		return badInput(err)
	}
	return err
}

func (c *calibration) open(cfg *config.Config) error {
	source, err := c.openSource(cfg)
	if err != nil {
		return err
	}
	c.wizard = &wizard.Wizard{
		Source: source, Proposers: []wizard.Proposer{wizard.ByPixels}, ConfigPath: cfg.Path, Saved: cfg.Regions, Anchor: cfg.Anchor.Bounds(),
	}
	if c.desk != nil && slices.Contains(cfg.Channels, "cdp") {
		byDOM := link.Options{Config: cfg, Note: func(n cursor.Note) { c.say("%s", n.Text) }}.ByDOM
		c.wizard.Proposers = slices.Insert(c.wizard.Proposers, 0, byDOM)
	}
	if endpoint, ok := cfg.VisionEndpoint(); ok {
		c.wizard.Proposers = append(c.wizard.Proposers, wizard.ByModel(vision.NewModelReader(llm.New(endpoint))))
	}
	if c.wizard.OCR, err = link.OpenOCR(cfg); err != nil && !c.json {
		c.warn(err.Error() + ". The regions are judged by their pixels alone.")
	}
	return nil
}

func (c *calibration) openSource(cfg *config.Config) (wizard.Source, error) {
	if c.image != "" {
		img, err := vision.DecodeFile(c.image)
		return wizard.Shot{Image: img, Name: c.image}, err
	}
	desk, err := desktop.Open()
	if err != nil {
		return nil, fmt.Errorf("%w\nWith --image FILE it works on a screenshot instead.", err)
	}
	c.desk = desk
	here, _ := os.Getwd() // it only tells several windows apart
	window, err := screen.FindWindow(desk, screen.Options{Regions: cfg.Regions, Anchor: cfg.Anchor.Bounds(), Window: cfg.Screen.Window, Workspace: here})
	return wizard.Camera{Desk: desk, Window: window, Photograph: screen.Photograph}, err
}

func (c *calibration) say(format string, args ...any) {
	out := c.out
	if c.json {
		out = c.err
	}
	fmt.Fprintln(out, view.Harmless(fmt.Sprintf(format, args...)))
}

func (c *calibration) runAuto(ctx context.Context) error {
	draft, err := c.wizard.Propose(ctx)
	if err != nil {
		return err
	}
	if !c.json {
		c.say("Found in %q:", draft.Name)
		wizard.Print(c.out, c.wizard.Inspect(ctx, draft))
	}
	switch {
	case ctx.Err() != nil:
		return wizard.ErrCancelled
	case c.image != "" && !c.save:
		c.say("These are the picture's pixels, so nothing was saved. If it is of your whole screen, add --save.")
	default:
		if err := c.wizard.Save(draft); err != nil {
			return err
		}
		c.saySaved()
	}
	if c.json {
		return c.printJSON(draft.Measured())
	}
	return nil
}

func (c *calibration) saySaved() {
	path := c.wizard.ConfigPath
	c.say("Saved in %s", path)
	if _, err := os.Stat(path + config.BackupSuffix); err == nil {
		c.say("The version before it is %s", path+config.BackupSuffix)
	}
}

func (c *calibration) runWizard(ctx context.Context) error {
	draft, err := c.wizard.Propose(ctx)
	page := wizard.PageOptions{Console: wizard.NewConsole(c.in, c.err), Open: wizard.OpenBrowser, TerminalWillDo: c.desk != nil && !c.page}
	if errors.As(err, new(*wizard.NoChatError)) && c.desk != nil { // it is Cursor's window, so the user can show us
		c.warn(err.Error())
		page.Notice = err.Error() + ". Then take a new screenshot, or add the boxes yourself."
	} else if err != nil {
		return err
	}
	if !c.terminal {
		draft, err = c.wizard.InPage(ctx, draft, page)
	}
	if c.terminal || errors.Is(err, wizard.ErrPreferTerminal) {
		_, err = c.wizard.InTerminal(ctx, draft, page.Console, c.desk.Pointer)
	}
	if err == nil {
		c.saySaved()
	}
	return err
}

func (c *calibration) runVerify(ctx context.Context, cfg *config.Config) error {
	v, err := c.wizard.Verify(ctx, cfg.OutputRoot(""))
	if err != nil {
		return err
	}
	if c.json {
		err = c.printJSON(v)
	} else {
		v.Print(c.out)
	}
	if err == nil && !v.Holds {
		return exitStatus(exitError)
	}
	return err
}
