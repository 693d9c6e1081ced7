package vision_test

import (
	"bytes"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/autocursor/autocursor/regions"
	"github.com/autocursor/autocursor/vision"
)

func (s sketch) button(x, y, w float64, label string) {
	s.fill(x, y, w, 22, 4, blue)
	s.text(x+10, y+15, color.White, label)
}

func (s sketch) dialog(x float64) {
	s.box(x, 240, 340, 110, 44)
	s.text(x+16, 268, s.gray(215), "Submit from a previous message?")
	s.text(x+190, 331, s.gray(215), "Cancel")
	s.button(x+250, 316, 76, "Continue")
}

func (s sketch) jobsBar(text string) {
	s.box(520, 460, 360, 40, 28)
	s.composer(490, vision.Microphone)
	s.text(544, 480, s.gray(140), text)
}

// redrawButton wipes the round button, and draws another with a square in it.
func (s sketch) redrawButton(radius float64, rim, face, square uint8) {
	s.fill(850, 530, 34, 32, 0, s.gray(34))
	s.fill(853, 532, 28, 28, radius, s.gray(rim))
	s.fill(854, 533, 26, 26, radius-1, s.gray(face))
	s.fill(861, 540, 12, 12, 3, s.gray(square))
}

func TestOtherLooks(t *testing.T) {
	for name, c := range map[string]struct {
		draw func(sketch)
		want string
	}{
		"a square in a ring":              {func(s sketch) { s.redrawButton(14, 130, 34, 220) }, "busy"},
		"a square on a tile":              {func(s sketch) { s.redrawButton(5, 210, 210, 24) }, "busy"},
		"a bright square on a faint disc": {func(s sketch) { s.redrawButton(14, 70, 70, 230) }, "busy"},
		"a bright, bare Generating":       {func(s sketch) { s.say(150, "Generating") }, "busy"},
		"a queue, and a draft that hides the square": {func(s sketch) {
			s.text(524, 456, s.gray(120), "1 Queued")
			s.say(476, "then update the readme")
		}, "none"},
		"subagents at work":      {func(s sketch) { s.jobsBar("2 subagents running") }, "busy"},
		"a background terminal":  {func(s sketch) { s.jobsBar("1 background terminal") }, "idle"},
		"talk of subagents":      {func(s sketch) { s.say(150, "I had 2 subagents running", "They are done") }, "idle"},
		"a dialog in the middle": {func(s sketch) { s.dialog(280) }, "none"},
		"buttons on the left, no border": {func(s sketch) {
			s.say(150, "$ make test")
			s.text(524, 181, s.gray(170), "Skip")
			s.button(570, 166, 46, "Run")
		}, "waiting_approval"},
		"a card of the opposite theme": {func(s sketch) {
			s.light = !s.light
			s.commandCard("$ make test")
		}, "waiting_approval"},
		"a new error with an old remedy": {func(s sketch) {
			s.box(512, 410, 376, 72, 28)
			s.say(434, "This model is not enabled for your team.")
			s.button(766, 450, 110, "Reload Window")
		}, "error"},
		"a card in unknown words": {func(s sketch) {
			s.box(520, 200, 360, 72, 28)
			s.text(532, 224, s.gray(215), "The agent wants to use the browser")
			s.button(800, 240, 70, "Proceed")
		}, "none"},
		"a plan that can wait": {func(s sketch) {
			s.box(520, 200, 360, 72, 28)
			s.text(532, 224, s.gray(215), "Plan for the new parser")
			s.button(816, 240, 54, "Build")
		}, "idle"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := window(1.25, len(name)%2 == 0, vision.Arrow)
			c.draw(s)
			read(t, newOCR(t), s.frame(), c.want)
		})
	}
}

func TestDialogOutsideTheChatRegion(t *testing.T) {
	s := window(1, false, vision.Microphone)
	s.dialog(280)
	f := vision.Frame{Image: s.RGBA, Regions: regions.Set{Chat: s.rect(501, 31, 399, 547)}}
	for _, reader := range []vision.Reader{newOCR(t), vision.NewModelReader(says(`{"status":"idle"}`))} {
		if r := read(t, reader, f, "none"); !strings.Contains(r.Why, "dialog") {
			t.Errorf("%T: why = %q", reader, r.Why)
		}
	}
}

func TestTerminalExitCode(t *testing.T) {
	const none = -1
	for output, want := range map[string]int{
		"2 failed\nExit code: 2\nme@box:~$":         2,
		"Process exited with code 3":                3,
		"me@box:~$ echo $?\n127\nme@box:~$":         127,
		"exit code 0\nme@box:~$ make test\nrunning": none,
		"the test expected exit code 0\nme@box:~$":  none,
		"me@box:~$ wc -l notes\n127\nme@box:~$":     none,
	} {
		s := emptyWindow(1.5, false)
		s.fill(0, 432, 499, 140, 0, s.gray(24))
		for i, line := range strings.Split(output, "\n") {
			s.text(14, 452+20*float64(i), s.gray(215), line)
		}
		s.composer(490, vision.Microphone)
		terminal := read(t, newOCR(t), vision.Frame{Image: s.RGBA, Regions: regions.Set{Terminal: s.rect(0, 401, 500, 177)}}, "idle").Terminal
		got := none
		if terminal.ExitCode != nil {
			got = *terminal.ExitCode
		}
		if got != want {
			t.Errorf("exit code in %q = %d, want %d", terminal.Output, got, want)
		}
	}
}

func TestEndlessPicture(t *testing.T) {
	for _, reader := range []vision.Reader{newOCR(t), vision.NewModelReader(says(`{"status":"idle"}`))} {
		if r := read(t, reader, vision.Frame{Image: image.Black}, "none"); !strings.Contains(r.Why, "too large") {
			t.Errorf("%T: why = %q", reader, r.Why)
		}
	}
}

// FuzzDamagedWindow cuts, blots and re-encodes a busy window. Whatever is left
// must not cause a panic, and must not read as idle while the square is whole.
func FuzzDamagedWindow(f *testing.F) {
	for seed := range uint64(16) {
		f.Add(seed)
	}
	whole, ocr := window(1, false, vision.StopSquare), newOCR(f)
	whole.commandCard("$ make test")
	button := whole.rect(858, 536, 22, 22).Bounds().Inset(-3)
	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		near := func(p image.Point, reach int) image.Point {
			return p.Add(image.Pt(random.IntN(2*reach+1)-reach, random.IntN(2*reach+1)-reach))
		}
		anywhere := func() image.Rectangle {
			at := near(button.Min, 400)
			return image.Rectangle{Min: at, Max: near(at, 1<<random.IntN(9))}.Canon()
		}
		area := anywhere().Union(image.Rect(0, 0, 1, 1).Add(button.Min))
		if seed%4 != 0 {
			area = image.Rectangle{Min: near(whole.Rect.Min.Add(image.Pt(400, 200)), 200), Max: near(button.Max, 30)}
		}
		img := []draw.Image{image.NewRGBA(area), image.NewNRGBA64(area), image.NewGray16(area), image.NewPaletted(area, palette.WebSafe)}[random.IntN(4)]
		draw.Draw(img, area, whole, area.Min, draw.Src)
		for range random.IntN(6) {
			if blot := anywhere(); !blot.Overlaps(button) {
				draw.Draw(img, blot, image.NewUniform(color.NRGBA{R: uint8(random.Uint32()), A: uint8(random.Uint32())}), image.Point{}, draw.Src)
			}
		}
		frames := []vision.Frame{{Image: img}, {Image: img, Regions: regions.Set{Chat: regions.FromBounds(anywhere()), Terminal: regions.FromBounds(anywhere())}}}

		var file bytes.Buffer
		if err := png.Encode(&file, img); err != nil {
			t.Fatal(err)
		}
		if _, err := vision.Decode(bytes.NewReader(file.Bytes()[:random.IntN(file.Len())])); err == nil {
			t.Error("a torn file was taken")
		}
		decoded, err := vision.Decode(&file)
		if err != nil {
			t.Fatal(err)
		}
		var w vision.Watcher
		for _, frame := range append(frames, vision.Frame{Image: decoded}) {
			_, _ = regions.Find(frame.Image) // found or not, it must return
			w.See(frame.Image, frame.Regions.Chat)
			if r, err := ocr.Read(t.Context(), frame); err != nil || button.In(area) && label(r.Status) == "idle" {
				t.Errorf("status = %s, %v", r.Status, err)
			}
		}
	})
}
