package screen

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/desktop"
	"github.com/autocursor/autocursor/regions"
)

const drawPatience = 1500 * time.Millisecond

const (
	showsNoWindow  = "captures of the screen are black or show only the wallpaper"
	allowRecording = "check that Cursor is open and that this terminal has the screen recording permission (on Linux, use an X11 session and not Wayland)"
)

func (c *Channel) setUp(ctx context.Context) error {
	monitors, err := c.desk.Monitors()
	if err != nil {
		return fmt.Errorf("listing monitors: %w", err)
	}
	if c.opts.Anchor.Empty() {
		if err := checkOnScreen(c.opts.Regions, monitors); err != nil {
			return err
		}
	}
	windows, err := c.desk.Windows()
	if err != nil {
		return err
	}
	family := ancestors()
	if c.window, err = pickWindow(notOurs(windows, family), c.opts); err != nil {
		if img, failed := c.desk.Capture(monitors[0], nil); failed == nil && len(windows) == 0 && !showsProgram(img) {
			return &SetupError{"no Cursor window was found, and " + showsNoWindow, allowRecording}
		}
		return err
	}
	c.inside = slices.Contains(family, c.window.PID)
	c.layout = layout{regions: c.opts.Regions, anchor: c.opts.Anchor}
	if c.layout.anchor.Empty() {
		c.layout.anchor = c.window.Bounds
	}
	// A window that has only just come up may not be drawn yet.
	if _, err := happens(ctx, drawPatience, func() (bool, error) {
		c.layout.searched = time.Time{}
		c.look()
		return c.view.blind != showsNoWindow && c.view.blind != noChat, nil
	}); err != nil {
		return err
	}
	// A covered or minimised window is raised before the first input, and looked at then.
	switch c.view.blind {
	case showsNoWindow:
		return &SetupError{showsNoWindow, allowRecording}
	case noChat:
		return &SetupError{fmt.Sprintf("no chat was found in the window %q", c.window.Title),
			"open Cursor's chat (Ctrl+L) and close any dialog, or set cursor_region in config.yaml"}
	}
	return nil
}

func checkOnScreen(set regions.Set, monitors []image.Rectangle) error {
	for _, r := range named(&set) {
		// Regions measured by hand often run a little over the edge.
		if !r.rect.Empty() && !slices.ContainsFunc(monitors, r.rect.Center().In) {
			var screens []string
			for _, m := range monitors {
				screens = append(screens, describe(regions.FromBounds(m)))
			}
			return &OffScreenError{r.name, fmt.Sprintf("%s is off the screen (%s)", describe(*r.rect), strings.Join(screens, "; "))}
		}
	}
	return nil
}

var cursorTitle = regexp.MustCompile(`(^| [-—–] )Cursor( Nightly)?( \[[^]]*\])?$|^Cursor Agents( - |$)`)

func hasCursorClass(w desktop.Window) bool {
	return strings.EqualFold(w.Class, "cursor") || strings.EqualFold(w.Class, "cursor-nightly")
}

// notOurs leaves out the terminal that we run in, whose title may say anything.
func notOurs(windows []desktop.Window, family []int) []desktop.Window {
	return slices.DeleteFunc(slices.Clone(windows), func(w desktop.Window) bool {
		return !hasCursorClass(w) && (slices.Contains(family, w.PID) || os.Getenv("WINDOWID") == strconv.FormatUint(uint64(w.ID), 10))
	})
}

// pickWindow narrows the windows down, by each sign in turn that any of them has.
func pickWindow(windows []desktop.Window, opts Options) (desktop.Window, error) {
	windows = keep(windows, func(w desktop.Window) bool {
		if opts.Window != "" {
			return strings.Contains(w.Title, opts.Window)
		}
		return hasCursorClass(w) || cursorTitle.MatchString(w.Title)
	})
	for _, sign := range []func(desktop.Window) bool{
		hasCursorClass,
		func(w desktop.Window) bool { return opts.Workspace != "" && namesFolder(w.Title, opts.Workspace) },
		func(w desktop.Window) bool { return !w.Hidden },
	} {
		if some := keep(windows, sign); len(some) > 0 {
			windows = some
		}
	}
	if chat := opts.Regions.Chat; !chat.Empty() {
		if i := slices.IndexFunc(windows, func(w desktop.Window) bool { return chat.Center().In(w.Bounds) }); i >= 0 {
			return windows[i], nil // the topmost
		}
	}
	switch {
	case len(windows) == 1:
		return windows[0], nil
	case len(windows) > 1:
		var titles []string
		for _, w := range windows {
			titles = append(titles, strconv.Quote(w.Title))
		}
		return desktop.Window{}, &SetupError{"several Cursor windows are open (" + strings.Join(titles, ", ") + ")",
			"name the project with --workspace, or set screen.window in config.yaml to part of its window's title"}
	case opts.Window != "":
		return desktop.Window{}, &SetupError{fmt.Sprintf("no window has %q in its title", opts.Window), "open it, or correct screen.window in config.yaml"}
	}
	return desktop.Window{}, &SetupError{"no Cursor window was found",
		"open the project in Cursor, or set screen.window in config.yaml to part of its window's title"}
}

func keep(windows []desktop.Window, wanted func(desktop.Window) bool) []desktop.Window {
	return slices.DeleteFunc(slices.Clone(windows), func(w desktop.Window) bool { return !wanted(w) })
}

// namesFolder recognises titles such as "main.go - folder [SSH: host] - Cursor".
func namesFolder(title, folder string) bool {
	return regexp.MustCompile(`(^| [-—–] )` + regexp.QuoteMeta(filepath.Base(folder)) + `($| [-—–\[(])`).MatchString(title)
}

// ancestors returns the processes that started this one, as far as the system tells.
func ancestors() []int {
	var family []int
	for pid := os.Getppid(); pid > 1 && !slices.Contains(family, pid); {
		family = append(family, pid)
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // state, parent, …
		if len(fields) < 2 {
			break
		}
		pid, _ = strconv.Atoi(string(fields[1]))
	}
	return family
}
