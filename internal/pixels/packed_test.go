package pixels

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math/rand/v2"
	"testing"
)

// patchwork has stretches of every length, from single pixels to whole rows.
func patchwork(random *rand.Rand) *image.RGBA {
	img := image.NewRGBA(image.Rect(-40, 7, random.IntN(900), 8+random.IntN(40)))
	draw.Draw(img, img.Rect, image.White, image.Point{}, draw.Src)
	for range 60 {
		at := img.Rect.Min.Add(image.Pt(random.IntN(img.Rect.Dx()), random.IntN(img.Rect.Dy())))
		shade := color.RGBA{uint8(random.Uint32()), uint8(random.Uint32()), uint8(random.Uint32()), 255}
		draw.Draw(img, image.Rectangle{at, at.Add(image.Pt(1<<random.IntN(10)+random.IntN(3), 3))}, image.NewUniform(shade), image.Point{}, draw.Src)
	}
	return img
}

func TestAPackedPictureLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		img, packed := patchwork(random), &Packed{}
		for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y += 5 {
			packed.Append(img.SubImage(image.Rect(img.Rect.Min.X, y, img.Rect.Max.X, y+5)).(*image.RGBA))
		}
		var file bytes.Buffer
		if err := packed.WritePNG(&file); err != nil {
			t.Fatal(err)
		}
		saved, err := png.Decode(&file)
		if err != nil || packed.Bounds() != img.Rect || saved.Bounds().Size() != img.Rect.Size() {
			t.Fatalf("%v became %v (%v)", img.Rect, packed.Bounds(), err)
		}
		area := image.Rect(random.IntN(200)-50, 0, 600, 30)
		plain, unpacked := Gray(img, area), Gray(packed, area)
		for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
			for x := img.Rect.Min.X; x < img.Rect.Max.X; x++ {
				c := img.RGBAAt(x, y)
				if packed.At(x, y) != c || saved.At(x-img.Rect.Min.X, y-img.Rect.Min.Y) != c {
					t.Fatalf("the pixel at %d,%d has changed", x, y)
				}
				want := (77*int(c.R) + 150*int(c.G) + 29*int(c.B)) >> 8
				if image.Pt(x, y).In(area) && (plain.At(x, y) != want || unpacked.At(x, y) != want) {
					t.Fatalf("the brightness at %d,%d is %d and %d, want %d", x, y, plain.At(x, y), unpacked.At(x, y), want)
				}
			}
		}
	}
}
