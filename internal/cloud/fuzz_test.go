package cloud

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

func eventsIn(r io.Reader) (events []Event) {
	_ = readEvents(r, func(e Event) error { // it always ends with an error
		events = append(events, Event{e.ID, e.Name, append([]byte{}, e.Data...)})
		return nil
	})
	return events
}

// A stream that is cut anywhere, and comes in any pieces, gives the start of the whole stream's events.
func FuzzReadEvents(f *testing.F) {
	f.Add([]byte("event: status\ndata: {}\n\n: alive\n\nid: 1-0\r\nevent: assistant\r\ndata: a\r\ndata:b\r\n\r\n"), uint(60))
	f.Add([]byte("id: 7\n\ndata\n\nevent: result\ndata: {\"te"), uint(12))
	f.Fuzz(func(t *testing.T, stream []byte, cut uint) {
		whole := eventsIn(bytes.NewReader(stream))
		start := bytes.TrimRight(stream[:cut%uint(len(stream)+1)], "\r") // which may pass for a whole line end
		part := eventsIn(iotest.OneByteReader(bytes.NewReader(start)))
		if len(part) > len(whole) || len(part) > 0 && !reflect.DeepEqual(part, whole[:len(part)]) {
			t.Errorf("the part gives %q, and the whole %q", part, whole)
		}
	})
}

func FuzzReadError(f *testing.F) {
	for _, body := range []string{`{"error":{"code":"agent_busy","message":"Wait"}}`, `{"code":"error","message":"é"}`, `{"error":"` + strings.Repeat("é", 900) + `"}`, "<html>"} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		e := readError(&http.Response{StatusCode: http.StatusBadGateway, Body: io.NopCloser(strings.NewReader(body))})
		if e.Message == "" || len(e.Message) > maxMessageBytes || len(e.Code) > maxCodeBytes || !utf8.ValidString(e.Error()) {
			t.Errorf("%+v", e)
		}
		if HadNoEffect(e) && e.Code != "usage_limit_exceeded" {
			t.Errorf("a prompt would be sent again after %v", e)
		}
	})
}

// What is checked against the allowed hosts and owners is what Cursor and git are given, and what the ledger reads back.
func FuzzParseRepo(f *testing.F) {
	for _, address := range []string{"acme/shop", "git@github.com:acme/shop.git", "https://me:secret@git.example.com:8443/acme/shop.js/", "https://github.com@example.invalid/a/b", "a/b.git.git", "https://ſ.example/a/K"} {
		f.Add(address)
	}
	f.Fuzz(func(t *testing.T, address string) {
		repo, err := ParseRepo(address)
		if err != nil {
			return
		}
		u, err := url.Parse(repo.URL())
		if want := fmt.Sprintf("/%s/%s", repo.Owner, repo.Name); err != nil || u.User != nil || u.Host != repo.Host || path.Clean(u.EscapedPath()) != want {
			t.Errorf("%+v has the address %v, %v", repo, u, err)
		}
		var back Repo
		if text, _ := repo.MarshalText(); back.UnmarshalText(text) != nil || back != repo {
			t.Errorf("%+v is read back as %+v", repo, back)
		}
	})
}
