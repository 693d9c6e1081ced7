package vision

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"os"
	"os/exec"
	"runtime"
	"sort"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	tesseractTimeout = 2 * time.Minute
	sheetMargin      = 14
	maxSheetHeight   = 8000
	// sheetWork is the length of text, in pixels, that is worth a tesseract of its own. At most mostSheets run at once.
	sheetWork  = 5000
	mostSheets = 4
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

// recognise reads strips. Boxes are within each enlarged strip.
func (o *OCR) recognise(ctx context.Context, strips []strip, languages string) ([][]word, error) {
	words := make([][]word, len(strips))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.NumCPU(), mostSheets))
	first := 0
	for _, sheet := range sheetsOf(strips) {
		read := words[first:][:len(sheet)]
		first += len(sheet)
		group.Go(func() error { return o.recogniseSheet(ctx, sheet, languages, read) })
	}
	return words, group.Wait()
}

// sheetsOf shares strips out among runs of tesseract. Starting it costs as much as reading
// several lines, so a few stay together. The shares do not depend on the machine, nor then does the reading.
func sheetsOf(strips []strip) (sheets [][]strip) {
	width := func(s strip) int { return s.size.X }
	total := 0
	for _, s := range strips {
		total += width(s)
	}
	share := total / min(max(total/sheetWork, 1), mostSheets)
	for len(strips) > 0 {
		n := 0
		for work, height := 0, 0; n < len(strips) && work <= share && height <= maxSheetHeight; n++ {
			work, height = work+width(strips[n]), height+strips[n].size.Y+sheetMargin
		}
		sheets, strips = append(sheets, strips[:n]), strips[n:]
	}
	return sheets
}

func (o *OCR) recogniseSheet(ctx context.Context, strips []strip, languages string, read [][]word) error {
	sheet, tops := stack(strips)
	tsv, err := o.run(ctx, sheet, "stdin", "stdout", "-l", languages, "--psm", "6", "--dpi", "200",
		"-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0")
	for _, w := range parseTSV(tsv) {
		i := max(0, sort.SearchInts(tops, (w.box.Min.Y+w.box.Max.Y)/2+1)-1)
		w.box = w.box.Sub(image.Pt(sheetMargin, tops[i]))
		read[i] = append(read[i], w)
	}
	return err
}

// stack draws strips into a PGM picture, and returns the top of each.
func stack(strips []strip) (pgm []byte, tops []int) {
	width, height := 0, sheetMargin
	for _, s := range strips {
		tops = append(tops, height)
		width, height = max(width, s.size.X+2*sheetMargin), height+s.size.Y+sheetMargin
	}
	header := fmt.Sprintf("P5 %d %d 255\n", width, height)
	pgm = bytes.Repeat([]byte{255}, len(header)+width*height)
	sheet := pgm[copy(pgm, header):]
	for i, top := range tops {
		size, pix := strips[i].size, strips[i].enlarged()
		for y := range size.Y {
			copy(sheet[(top+y)*width+sheetMargin:], pix[y*size.X:][:size.X])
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
