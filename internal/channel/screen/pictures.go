package screen

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"time"

	"github.com/autocursor/autocursor/cursor"
)

// pictureBudget bounds the screenshots of one channel. Once half is spent, they
// are spaced out so that the rest lasts the night.
const (
	pictureBudget = 150 << 20
	spacedEvery   = 2 * time.Minute
)

// album saves pictures in the background, one at a time and from one buffer.
type album struct {
	dir  string
	note func(cursor.Note)
	// free holds the buffer while no picture is being saved. Its holder owns the fields below.
	free    chan *image.RGBA
	written int64
	savedAt time.Time
	failed  bool
}

func newAlbum(dir string, note func(cursor.Note)) *album {
	a := &album{dir: dir, note: note, free: make(chan *image.RGBA, 1)}
	a.free <- nil
	return a
}

func (a *album) wait() { a.free <- <-a.free }

func (a *album) hasRoom() bool {
	return a.written < pictureBudget/2 || a.written < pictureBudget && time.Since(a.savedAt) >= spacedEvery
}

// photograph saves a picture of Cursor's window, with what was read from it.
func (c *Channel) photograph(caption string) {
	a := c.album
	if a.dir == "" || c.window.Hidden || c.view.blind == screenLocked {
		return
	}
	buffer := <-a.free
	if !a.hasRoom() {
		a.free <- buffer
		return
	}
	img, err := c.captureOwn(c.window.Bounds, buffer)
	if err != nil {
		a.free <- buffer
		return
	}
	picture := &cursor.Picture{Width: img.Rect.Dx(), Height: img.Rect.Dy(), Regions: map[string][4]int{}}
	set := c.layout.regions
	if !c.view.glance.Composer.Empty() {
		set.Input = c.view.glance.Composer
	}
	for _, r := range named(&set) {
		if !r.rect.Empty() {
			picture.Regions[r.name] = [4]int{r.rect.X - img.Rect.Min.X, r.rect.Y - img.Rect.Min.Y, r.rect.Width, r.rect.Height}
		}
	}
	go func() {
		defer func() { a.free <- img }()
		var err error
		if picture.File, err = a.save(img); err == nil {
			a.note(cursor.Note{Kind: cursor.NoteScreenshot, Text: caption, Picture: picture})
		} else if !a.failed {
			a.note(cursor.Note{Kind: cursor.NoteWarning, Text: "A screenshot was not saved: " + err.Error()})
		}
		a.failed = err != nil
	}()
}

func (a *album) save(img image.Image) (string, error) {
	if err := os.MkdirAll(a.dir, 0o700); err != nil {
		return "", err
	}
	a.savedAt = time.Now()
	// Names sort by time, and those of an earlier part of the run are left alone.
	file, err := os.CreateTemp(a.dir, fmt.Sprintf("%s-*.png", a.savedAt.Format("20060102-150405.000")))
	if err != nil {
		return "", err
	}
	out := bufio.NewWriter(file)
	err = errors.Join((&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(out, img), out.Flush())
	if info, failed := file.Stat(); failed == nil {
		a.written += info.Size()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name()) // half a picture is of no use
		return "", err
	}
	return filepath.Base(file.Name()), nil
}

// SavePicturesIn changes Options.PictureDir, for a caller that must read Cursor before it knows the folder.
func (c *Channel) SavePicturesIn(dir string) {
	buffer := <-c.album.free
	c.album.dir = dir
	c.album.free <- buffer
}
