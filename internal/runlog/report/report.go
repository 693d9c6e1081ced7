// Package report writes a run's log, or a list of tasks, as one self-contained web page.
package report

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/internal/text/markup"
	"github.com/autocursor/autocursor/internal/text/prose"
)

var (
	//go:embed page/*.html
	templates embed.FS
	//go:embed page/report.css
	style string
	//go:embed page/report.js
	script string
)

// frame is what every page has around its own content.
type frame struct {
	Policy string
	Style  template.CSS
	Script template.JS

	Name, Subject, Project, Began string
	Outcome                       label
	// Unit is what the keys step through.
	Unit string
	Film []*shot
}

// Page returns the web page of the log at logPath.
func Page(ctx context.Context, source replay.Source, logPath string) ([]byte, error) {
	s, err := readStory(ctx, source, logPath)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	p := s.summary(changeOf(s.Change(ctx, 0), "", s.diffCommand()))
	if source.Served {
		p.Next, p.Change.Whole = nil, ""
	}
	setChanges(p.Change)
	p.Remarks = slices.Concat(s.Remarks.OfLog, s.fill(s.Folder)) // the page says itself what files it lacks, since it looks in more places
	p.Rounds, p.Film, p.Timeline, p.Proof.Pages = s.rounds, pictured(s.shots), timelineOf(s.rounds), s.pagePictures()
	return render("page.html", p, &p.frame)
}

func readStory(ctx context.Context, source replay.Source, logPath string) (s *story, err error) {
	s = &story{}
	s.Run, err = source.Read(ctx, logPath, s.add)
	return s, err
}

// fill reads the run's files into the story, and says what is not in the page.
func (s *story) fill(dir replay.Folder) (remarks []string) {
	say := func(format string, args ...any) { remarks = append(remarks, fmt.Sprintf(format, args...)) }
	tried := loadPictures(s.shots, s.pageShots(), dir)
	lost := tried - len(pictured(s.shots))
	if lost > 0 && !dir.Found() {
		say("The run's folder under statics/ was not found, so the page lacks its %s.", prose.Count(len(s.shots), "screenshot"))
	} else if lost > 0 {
		say("%s could not be read: missing, too large or no picture.", prose.Count(lost, "screenshot"))
	}
	if tried < len(s.shots) && tried > lost {
		say("To stay small, the page holds %d of the run's %s screenshots.", tried-lost, number(len(s.shots)))
	}
	if unread := setTexts(s.rounds, dir); unread > 0 {
		say("%s of full output or diffs could not be read, so the log's excerpts are shown.", prose.Count(unread, "file"))
	}
	return remarks
}

func render(name string, data any, p *frame) ([]byte, error) {
	// The hashes must be of the very bytes that are written, whatever line ends the source was checked out with.
	css, js := markup.Harmless(style), markup.Harmless(script)
	p.Style, p.Script = template.CSS(css), template.JS(js)
	p.Policy = fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s; base-uri 'none'; form-action 'none'", hash(css), hash(js))
	t := template.Must(template.New("").Funcs(template.FuncMap{
		"clock": prose.Clock, "span": span, "count": prose.Count, "inline": inline, "sentence": sentence,
		"clip": func(s string) string { return prose.Clip(s, maxLineBytes) },
	}).ParseFS(templates, "page/*.html"))
	var out strings.Builder
	err := t.ExecuteTemplate(&out, name, data)
	return []byte(markup.Harmless(out.String())), err // once for the whole page, so that no field can be missed
}

func hash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
