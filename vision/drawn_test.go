package vision_test

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/autocursor/autocursor/regions"
	"github.com/autocursor/autocursor/vision"
)

// sketch draws a window like Cursor's, in pixels of scale 1.
type sketch struct {
	*image.RGBA
	scale float64
	light bool
}

var blue = color.RGBA{30, 110, 200, 255}

func (s sketch) gray(v uint8) color.Color {
	if s.light {
		v = 255 - v
	}
	return color.Gray{Y: v}
}

func (s sketch) rect(x, y, w, h float64) regions.Rect {
	return regions.Rect{X: s.Rect.Min.X + int(x*s.scale), Y: s.Rect.Min.Y + int(y*s.scale), Width: int(w * s.scale), Height: int(h * s.scale)}
}

func (s sketch) fill(x, y, w, h, radius float64, c color.Color) {
	r := s.rect(x, y, w, h).Bounds()
	radius *= s.scale
	mask := image.NewAlpha(r)
	for py := r.Min.Y; py < r.Max.Y; py++ {
		for px := r.Min.X; px < r.Max.X; px++ {
			dx := max(0, radius-float64(min(px-r.Min.X, r.Max.X-1-px))-0.5)
			dy := max(0, radius-float64(min(py-r.Min.Y, r.Max.Y-1-py))-0.5)
			mask.SetAlpha(px, py, color.Alpha{A: uint8(255 * min(1, max(0, max(radius, 0.5)+0.5-math.Sqrt(dx*dx+dy*dy))))})
		}
	}
	draw.DrawMask(s, r, image.NewUniform(c), image.Point{}, mask, r.Min, draw.Over)
}

func (s sketch) box(x, y, w, h float64, shade uint8) {
	s.fill(x, y, w, h, 8, s.gray(62))
	s.fill(x+1, y+1, w-2, h-2, 7, s.gray(shade))
}

func (s sketch) text(x, baseline float64, c color.Color, text string) {
	parsed, _ := opentype.Parse(goregular.TTF)
	face, _ := opentype.NewFace(parsed, &opentype.FaceOptions{Size: 13 * s.scale, DPI: 72})
	at := s.rect(x, baseline, 0, 0)
	(&font.Drawer{Dst: s, Src: image.NewUniform(c), Face: face, Dot: fixed.P(at.X, at.Y)}).DrawString(text)
}

func (s sketch) say(baseline float64, lines ...string) {
	for i, line := range lines {
		s.text(524, baseline+20*float64(i), s.gray(215), line)
	}
}

func (s sketch) composer(y float64, icon vision.Icon) {
	s.box(512, y, 376, 76, 34)
	s.text(522, y+22, s.gray(95), "Add a follow-up")
	s.fill(522, y+47, 64, 20, 10, s.gray(52))
	s.text(535, y+61, s.gray(170), "Agent")
	s.fill(858, y+46, 22, 22, 11, s.gray(200))
	ink := s.gray(24)
	switch icon {
	case vision.StopSquare:
		s.fill(865, y+53, 8, 8, 1, ink)
	case vision.Microphone:
		s.fill(867, y+50, 4, 8, 2, ink)
		s.fill(864, y+56, 2, 4, 0, ink)
		s.fill(872, y+56, 2, 4, 0, ink)
		s.fill(865, y+59, 8, 2, 0, ink)
		s.fill(868, y+60, 2, 4, 0, ink)
	case vision.Arrow:
		s.fill(868, y+51, 2, 12, 0, ink)
		for i := 1.0; i <= 4; i++ {
			s.fill(868-i, y+51+i, 2, 2, 0, ink)
			s.fill(868+i, y+51+i, 2, 2, 0, ink)
		}
	case vision.NoIcon:
	}
}

// emptyWindow is on a monitor left of the main one, so its coordinates are negative.
func emptyWindow(scale float64, light bool) sketch {
	s := sketch{image.NewRGBA(image.Rect(0, 0, int(900*scale), int(600*scale)).Add(image.Pt(-2000, 40))), scale, light}
	draw.Draw(s, s.Rect, image.NewUniform(s.gray(24)), image.Point{}, draw.Src)
	for _, line := range [][4]float64{{0, 30, 900, 1}, {0, 578, 900, 1}, {500, 30, 1, 548}, {0, 400, 500, 1}} {
		s.fill(line[0], line[1], line[2], line[3], 0, s.gray(48))
	}
	for i, tab := range []string{"Problems", "Output", "Terminal"} {
		s.text(14+75*float64(i), 422, s.gray(170), tab)
	}
	s.text(14, 452, s.gray(215), "3 passed in 2 seconds")
	s.text(524, 52, s.gray(215), "New chat")
	return s
}

// window has one prompt, and room for its reply from 140 down to 480.
func window(scale float64, light bool, icon vision.Icon) sketch {
	s := emptyWindow(scale, light)
	s.box(512, 68, 376, 52, 34)
	s.say(88, "[run 483921 round 2 try 1] Fix the tests.", "Test command: make wrong")
	s.composer(490, icon)
	return s
}

func (s sketch) commandCard(lines ...string) {
	s.box(520, 200, 360, 120, 24)
	s.text(532, 220, s.gray(170), "Run the tests")
	for i, line := range lines {
		s.text(532, 248+20*float64(i), s.gray(215), line)
	}
	s.text(770, 304, s.gray(170), "Skip")
	s.fill(820, 289, 50, 22, 4, blue)
	s.text(832, 304, color.White, "Run")
}

func (s sketch) frame() vision.Frame { return vision.Frame{Image: s.RGBA} }
