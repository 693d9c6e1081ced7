package desktop

import (
	"fmt"
	"image"
	"slices"
	"time"
)

// The window server's layers, from CGWindowLevel.h. Ordinary windows are in 0.
const (
	macDockLayer    = 20
	macMenuBarLayer = 24
	macStatusLayer  = 25
	macMenuLayer    = 101
	macTooltipLayer = 103 // AppKit's, which has no name there
	macHelpLayer    = 200
	macSaverLayer   = 1000
	macPointerLayer = 1<<31 - 1 - 17

	macMenuBarHeight = 44 // at most, beside a camera's notch
)

// macWindow is an entry in the window server's list. Its Class is the program's name.
type macWindow struct {
	Window
	layer int
	alpha float64
}

func (w macWindow) drawn() bool { return w.alpha > 0 && w.Bounds.Dx() > 1 && w.Bounds.Dy() > 1 }

// fills allows for a window that leaves out the menu bar.
func (w macWindow) fills(monitor image.Rectangle) bool {
	monitor.Min.Y += macMenuBarHeight
	return monitor.In(w.Bounds)
}

// scenery recognises what is listed over every window and hides none: the menu
// bar, the Dock, the pointer, its tooltips, and clear sheets as large as a
// display, such as those of Notification Centre and of screen recorders.
func (w macWindow) scenery(monitors []image.Rectangle) bool {
	switch {
	case w.layer == 0:
		return false
	case w.layer == macDockLayer, w.layer == macTooltipLayer, w.layer == macHelpLayer, w.layer >= macPointerLayer:
		return true
	case (w.layer == macMenuBarLayer || w.layer == macStatusLayer) && w.Bounds.Dy() <= macMenuBarHeight:
		return true
	}
	return slices.ContainsFunc(monitors, w.fills)
}

func macIndex(windows []macWindow, id WindowID) int {
	return slices.IndexFunc(windows, func(w macWindow) bool { return w.ID == id })
}

func (d *mac) Windows() ([]Window, error) {
	shown, err := d.system.windows(true)
	if err != nil {
		return nil, err
	}
	all, err := d.system.windows(false)
	var list []Window
	for _, w := range shown {
		if w.layer == 0 && w.drawn() {
			list = append(list, w.Window)
		}
	}
	for _, w := range all {
		// Programs keep many untitled windows that they never show.
		if w.layer == 0 && w.Title != "" && macIndex(shown, w.ID) < 0 {
			w.Hidden = true
			list = append(list, w.Window)
		}
	}
	return list, err
}

func (d *mac) Window(id WindowID) (Window, error) {
	w, _, err := d.find(id)
	return w, err
}

// find returns a window, and all that is drawn higher in the stack.
func (d *mac) find(id WindowID) (Window, []macWindow, error) {
	for _, onScreen := range []bool{true, false} {
		windows, err := d.system.windows(onScreen)
		if err != nil {
			return Window{}, nil, err
		}
		if i := macIndex(windows, id); i >= 0 {
			w := windows[i].Window
			if w.Hidden = !onScreen; w.Hidden {
				return w, nil, nil
			}
			return w, slices.DeleteFunc(windows[:i], func(w macWindow) bool { return !w.drawn() }), nil
		}
	}
	return Window{}, nil, fmt.Errorf("window %d has closed", id)
}

func (d *mac) Above(id WindowID) ([]Window, error) {
	own, higher, err := d.find(id)
	if err != nil {
		return nil, err
	}
	monitors, err := d.Monitors()
	var above []Window
	for _, w := range higher {
		if w.Bounds.Overlaps(own.Bounds) && !w.scenery(monitors) {
			above = append(above, w.Window)
		}
	}
	return above, err
}

func (d *mac) Focused(id WindowID) (bool, error) {
	own, higher, err := d.find(id)
	if err != nil || own.Hidden || d.system.keyWindow(own.PID) != id {
		return false, err
	}
	// A panel such as Spotlight takes the keys and leaves the program active. With
	// Electron in front the system may name the program before it, so a panel must be there too.
	pid := d.system.focusedProgram()
	return pid == own.PID || !slices.ContainsFunc(higher, func(w macWindow) bool {
		return w.PID == pid && w.layer > 0 && w.Bounds.Dy() > macMenuBarHeight
	}), nil
}

func (d *mac) Activate(id WindowID) error {
	w, err := d.Window(id)
	if err != nil {
		return err
	}
	d.activity.gave, d.keysReadAt = d.now(), time.Time{} // a window may have a layout of its own
	return d.system.raise(w.PID, id)
}

// takesClick reports whether the window is on top at a point.
func (d *mac) takesClick(id WindowID, at image.Point) (bool, error) {
	own, higher, err := d.find(id)
	if err != nil || own.Hidden || !at.In(own.Bounds) {
		return false, err
	}
	monitors, err := d.Monitors()
	if !slices.ContainsFunc(monitors, at.In) { // the pointer would stop at the edge
		return false, err
	}
	higher = slices.DeleteFunc(higher, func(w macWindow) bool { return !at.In(w.Bounds) })
	if slices.ContainsFunc(higher, func(w macWindow) bool { return !w.scenery(monitors) }) {
		return false, nil
	}
	if len(higher) == 0 {
		return true, nil
	}
	// The list does not say where a clear sheet holds an icon or a banner.
	pid := d.system.programAt(at)
	return pid == 0 || pid == own.PID, nil
}

func (d *mac) Locked() (bool, error) {
	if s := d.system.session(); s.locked || !s.onConsole {
		return true, nil
	}
	monitors, err := d.Monitors()
	if err != nil || len(monitors) == 0 { // displays that sleep are not listed
		return err == nil, err
	}
	windows, err := d.system.windows(true)
	return slices.ContainsFunc(windows, func(w macWindow) bool {
		saver := w.Class == "loginwindow" || w.Class == "ScreenSaverEngine"
		return saver && w.layer >= macSaverLayer && w.drawn() && slices.ContainsFunc(monitors, w.fills)
	}), err
}

func (d *mac) Grabbed() (bool, error) {
	windows, err := d.system.windows(true)
	if err != nil {
		return false, err
	}
	monitors, err := d.Monitors()
	return slices.ContainsFunc(windows, func(w macWindow) bool {
		return w.layer == macMenuLayer && w.drawn() && !w.scenery(monitors)
	}), err
}
