package desktop

import (
	"bytes"
	"encoding/gob"
	"io"
	"os"
	"os/exec"
	"syscall"

	"github.com/autocursor/autocursor/internal/desktop/wl"
)

// wlForm is the clipboard's content under one MIME type.
type wlForm struct {
	Type string
	Data []byte
}

// wlTextTypes are the names of UTF-8 text, the best first.
var wlTextTypes = []string{"text/plain;charset=utf-8", "UTF8_STRING", "text/plain"}

// wlClipboard lends the user's clipboard.
type wlClipboard struct {
	*wlSelection
	lender[wlForm]
	socket string
}

func newWlClipboard(conn *wl.Conn, seat wl.Object, socket string) *wlClipboard {
	c := &wlClipboard{wlSelection: newWlSelection(conn, seat), socket: socket}
	c.from = c
	return c
}

func (*wlClipboard) textForms(text string) []wlForm {
	data := []byte(text)
	var forms []wlForm
	for _, name := range wlTextTypes {
		forms = append(forms, wlForm{name, data})
	}
	// Clipboard managers that know this hint keep the text out of their history.
	return append(forms, wlForm{"x-kde-passwordManagerHint", []byte("secret")})
}

func (c *wlClipboard) served() []wlForm { return c.source.forms }

func (c *wlClipboard) Offered() Offer {
	return Offer{Replaced: !c.owned(), Fetched: c.source != nil && c.source.fetched.Load()}
}

// As on X11, the content goes with the program that owns it, so we leave a small process behind.
const wlKeeperName = "wayland-clipboard-keeper"

func init() {
	if len(os.Args) == 2 && os.Args[0] == wlKeeperName {
		if keepOnWayland(os.Args[1], os.Stdin) != nil {
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func keepOnWayland(socket string, content io.Reader) error {
	var forms []wlForm
	if err := gob.NewDecoder(content).Decode(&forms); err != nil {
		return err
	}
	conn, err := wl.Dial(socket, compositorPatience)
	if err != nil {
		return err
	}
	s := newWlSelection(conn, conn.Bind("wl_seat", 1, nil))
	if err := s.own(forms); err != nil || s.source == nil {
		return err
	}
	select {
	case <-s.source.lost:
		s.sending.Wait()
	case <-conn.Done():
	}
	return nil
}

// handOver returns once a keeper serves what we are serving.
func (c *wlClipboard) handOver() error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(c.source.forms); err != nil {
		return err
	}
	keeper := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{wlKeeperName, c.socket}, Dir: "/", Stdin: &content,
		Env: []string{}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // none of our keys
	}
	if err := keeper.Start(); err != nil {
		return err
	}
	go keeper.Wait() //nolint:errcheck // a keeper that fails never takes the clipboard
	_, err := wl.Await(c.conn, c.source.lost)
	return err
}
