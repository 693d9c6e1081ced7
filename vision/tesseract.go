package vision

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"sort"
	"strconv"
	"strings"
	"time"
)

const (
	tesseractTimeout = 2 * time.Minute
	sheetMargin      = 14
	maxSheetHeight   = 8000
)

// word is a word as tesseract read it.
type word struct {
	text       string
	box        image.Rectangle
	confidence float64
	line       int // tells the lines of one strip apart
}

func (o *OCR) run(ctx context.Context, stdin []byte, args ...string) (string, error) {
	limited, cancel := context.WithTimeout(ctx, tesseractTimeout)
	defer cancel()
	cmd := exec.CommandContext(limited, o.program, args...)
	cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1") // its threads cost more than they save
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.WaitDelay = time.Second
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if err != nil {
		return "", fmt.Errorf("tesseract failed (%w): %s", err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// recognise stacks the strips on one sheet, because starting tesseract costs as
// much as reading several lines. Boxes are within each strip's picture.
func (o *OCR) recognise(ctx context.Context, strips []strip, languages string) ([][]word, error) {
	words := make([][]word, 0, len(strips))
	for len(strips) > 0 {
		sheet, tops := stack(strips)
		tsv, err := o.run(ctx, sheet, "stdin", "stdout", "-l", languages, "--psm", "6", "--dpi", "200",
			"-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0")
		if err != nil {
			return nil, err
		}
		read := make([][]word, len(tops))
		for _, w := range parseTSV(tsv) {
			i := max(0, sort.SearchInts(tops, (w.box.Min.Y+w.box.Max.Y)/2+1)-1)
			w.box = w.box.Sub(image.Pt(sheetMargin, tops[i]))
			read[i] = append(read[i], w)
		}
		words, strips = append(words, read...), strips[len(tops):]
	}
	return words, nil
}

// stack draws as many strips as fit into a PGM picture, and returns the top of each.
func stack(strips []strip) (pgm []byte, tops []int) {
	width, height := 0, sheetMargin
	for _, s := range strips {
		if height > maxSheetHeight {
			break
		}
		tops = append(tops, height)
		width, height = max(width, s.picture.Rect.Dx()+2*sheetMargin), height+s.picture.Rect.Dy()+sheetMargin
	}
	header := fmt.Sprintf("P5 %d %d 255\n", width, height)
	pgm = bytes.Repeat([]byte{255}, len(header)+width*height)
	sheet := pgm[copy(pgm, header):]
	for i, top := range tops {
		p := strips[i].picture
		for y := range p.Rect.Dy() {
			copy(sheet[(top+y)*width+sheetMargin:], p.Pix[y*p.Stride:][:p.Rect.Dx()])
		}
	}
	return pgm, tops
}

func parseTSV(tsv string) []word {
	var words []word
	line := 0
	for record := range strings.Lines(tsv) {
		f := strings.SplitN(record, "\t", 12)
		if f[0] == "4" {
			line++
		}
		if len(f) < 12 || f[0] != "5" || strings.TrimSpace(f[11]) == "" {
			continue
		}
		var n [5]float64 // left, top, width, height, confidence
		for i := range n {
			n[i], _ = strconv.ParseFloat(f[6+i], 64) // zero is the right reading of a bad number
		}
		box := image.Rect(int(n[0]), int(n[1]), int(n[0]+n[2]), int(n[1]+n[3]))
		words = append(words, word{strings.TrimSpace(f[11]), box, n[4], line})
	}
	return words
}
