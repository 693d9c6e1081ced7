//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/autocursor/autocursor/internal/testing/standin/xtest"
)

var phonePictures = flag.String("phone-pictures", "", "save pictures of the web client, light and dark, in this `folder`")

// phoneLine is the network between the phone and the server.
type phoneLine struct {
	silent     atomic.Bool // the events are swallowed, and nothing says so
	loseAnswer atomic.Bool // of the next command, after the server has carried it out
	resumed    atomic.Bool
	pictures   atomic.Int32
	replays    atomic.Int32
}

func (l *phoneLine) carry(resp *http.Response) error {
	switch path := resp.Request.URL.Path; {
	case path == "/api/commands" && l.loseAnswer.Swap(false):
		return errors.New("lost")
	case path == "/api/events":
		l.resumed.Store(resp.Request.Header.Get("Last-Event-ID") != "")
		resp.Body = &swallower{ReadCloser: resp.Body, line: l}
	case path == "/api/picture":
		l.pictures.Add(1)
	case strings.HasPrefix(path, "/report/") && resp.StatusCode == http.StatusOK:
		l.replays.Add(1)
	}
	return nil
}

// swallower passes nothing more on once it has lost something, like a dead connection.
type swallower struct {
	io.ReadCloser
	line *phoneLine
	dead bool
}

func (s *swallower) Read(p []byte) (int, error) {
	n, err := s.ReadCloser.Read(p)
	if s.dead = s.dead || s.line.silent.Load(); s.dead {
		n = 0
	}
	return n, err
}

// phone is a browser of a phone's size, and the server that it talks to.
type phone struct {
	tab
	line          *phoneLine
	address, code string
}

func (u *user) openPhone(channel string) phone {
	u.t.Helper()
	xtest.Need(u.t, "chromium")
	server := u.start("serve", "--listen", "127.0.0.1:0", "--channel", channel, "--json")
	u.t.Cleanup(func() { // a run outlives the server that started it
		stop := exec.Command(program, "stop")
		stop.Env = u.env
		_ = stop.Run()
	})
	server.untilSays(`"code"`)
	var listening struct{ URL, Code string }
	u.must(json.NewDecoder(strings.NewReader(server.stdout.String())).Decode(&listening))
	return u.phoneAt(server, listening.URL, listening.Code)
}

func (u *user) phoneAt(server *process, address, code string) phone {
	u.t.Helper()
	target, err := url.Parse(address)
	u.must(err)
	line, proxy := &phoneLine{}, httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse, proxy.ErrorLog = line.carry, log.New(io.Discard, "", 0)
	relay := httptest.NewServer(proxy)
	u.t.Cleanup(relay.Close)
	p := u.openBrowser(server)
	p.line, p.address, p.code = line, relay.URL, code
	return p
}

func (u *user) openBrowser(server *process) phone {
	u.t.Helper()
	ctx, cancel := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:], chromedp.NoSandbox,
		chromedp.WSURLReadTimeout(patience), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	u.t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	u.t.Cleanup(cancel)
	p := phone{tab: tab{server, ctx}}
	if p.onDesktop() {
		p.do(chromedp.EmulateViewport(1280, 800))
	} else {
		p.do(chromedp.EmulateViewport(390, 844, chromedp.EmulateMobile, chromedp.EmulateScale(2)))
	}
	u.t.Cleanup(func() {
		if u.t.Failed() {
			u.t.Logf("the phone shows:\n%s", p.text("body"))
		} else if faults := evaluate[string](p.tab, `window.faults?.join("\n") ?? ""`); faults != "" {
			u.t.Errorf("the page has faults:\n%s", faults)
		}
	})
	return p
}

func (u *user) pairedPhone(channel string) phone {
	u.t.Helper()
	return u.openPhone(channel).paired()
}

// atBothSizes runs a test in a phone's browser and in a desktop's.
func atBothSizes(t *testing.T, test func(*testing.T)) {
	t.Helper()
	t.Run("phone", test)
	t.Run("desktop", test)
}

func (p phone) onDesktop() bool { return strings.HasSuffix(p.u.t.Name(), "/desktop") }

func (p phone) paired() phone {
	p.u.t.Helper()
	p.do(chromedp.Navigate(p.address + "/#pair=" + p.code))
	p.collectFaults()
	p.wants(`$(".composer") && !location.hash`)
	return p
}

func (p phone) collectFaults() {
	p.u.t.Helper()
	p.wants(`window.faults = [], ["error", "unhandledrejection", "securitypolicyviolation"].map(
		(type) => addEventListener(type, (e) => faults.push(e.message ?? e.reason ?? e.violatedDirective)))`)
}

// wants waits until the expression is true. In it, $ and $$ find elements, and find one that shows a text.
func (p phone) wants(expression string) {
	p.u.t.Helper()
	p.u.until(expression, func() bool {
		return evaluate[bool](p.tab, `{
			const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];
			const find = (s, text) => $$(s).find((e) => e.checkVisibility({visibilityProperty: true}) && e.textContent.includes(text));
			Boolean((%s)) }`, expression)
	})
}

// sees also wants that nothing is wider than the phone.
func (p phone) sees(selector, text string) {
	p.u.t.Helper()
	p.wants(fmt.Sprintf(`find(%q, %q) && $$("body, .current .scroller").every((e) => e.scrollWidth <= e.clientWidth)`, selector, text))
}

// tap waits until a finger could reach the element.
func (p phone) tap(selector, text string) {
	p.u.t.Helper()
	p.wants(fmt.Sprintf(`((e) => {
		e?.scrollIntoView({block: "nearest"});
		const box = e?.getBoundingClientRect();
		window.spot = box && [box.x + box.width / 2, box.y + box.height / 2];
		return e?.contains(document.elementFromPoint(...spot)) && e.ariaDisabled !== "true";
	})(find(%q, %q))`, selector, text))
	spot := evaluate[[2]float64](p.tab, "spot")
	p.do(chromedp.MouseClickXY(spot[0], spot[1]))
}

func (p phone) write(selector, text string) {
	p.u.t.Helper()
	p.tap(selector, "")
	p.wants(fmt.Sprintf(`document.activeElement === $(%q) && document.execCommand("insertText", false, %q)`, selector, text))
}

func (p phone) send(text string) {
	p.u.t.Helper()
	p.write(".composer textarea", text)
	p.tap(".composer .primary", "")
	p.wants(`$(".composer textarea").value === ""`)
}

// allowNotifications also has the user look away, since one who looks is not notified.
func (p phone) allowNotifications() {
	p.u.t.Helper()
	_, err := chromedp.CallBrowser(p.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "notifications"}, Setting: browser.PermissionSettingGranted,
	})
	p.u.must(err)
	// Polling getNotifications loses one now and then, so each is noted once the browser has taken it.
	p.wants(`document.hasFocus = () => false, window.titles = [], ((show) => ServiceWorkerRegistration.prototype.showNotification = function (title, options) {
		return show.call(this, title, options).then(() => titles.push(title));
	})(ServiceWorkerRegistration.prototype.showNotification)`)
}

func (p phone) notified(title string) {
	p.u.t.Helper()
	p.wants(fmt.Sprintf(`titles.includes(%q)`, title))
}

func (p phone) shoot(name string) {
	if *phonePictures == "" {
		return
	}
	if p.onDesktop() {
		name += "-desktop"
	}
	for _, scheme := range []string{"dark", "light"} {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
		})
		p.u.must(err)
		time.Sleep(500 * time.Millisecond) // for cards to fade in
		picture, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		p.u.must(err, os.WriteFile(filepath.Join(*phonePictures, name+"-"+scheme+".png"), picture, 0o644))
	}
}

func (u *user) clickAt(at image.Point) {
	u.t.Helper()
	u.xdotool("mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click", "1")
}
