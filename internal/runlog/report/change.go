package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/internal/text/lazy"
	"github.com/autocursor/autocursor/internal/text/markup"
	"github.com/autocursor/autocursor/internal/text/patch"
	"github.com/autocursor/autocursor/internal/text/prose"
)

const (
	// changeBudget is shared by the diffs of a page's files, as HTML.
	changeBudget = 5 << 20
	// A diff of more than hugeBytes, or a longer one of a generated file, is shortened to previewBytes.
	hugeBytes    = 512 << 10
	previewBytes = 4 << 10
	// lineMarkup is about what a line grows by in the page.
	lineMarkup = 32
	// maxFiles bounds the files of one change. Those with up to maxOpenLines are unfolded.
	maxFiles     = 2000
	maxOpenLines = 400
)

var generated = lazy.MustCompile(`(?:[.-]lock(?:\.json|\.yaml|b|file)?|(?:^|/)(?:go\.sum|npm-shrinkwrap\.json|Package\.resolved)|\.min\.(?:js|css)|\.(?:js|css)\.map)$`)

// change is a diff, file by file.
type change struct {
	Size  replay.Size
	Files []*file
	More  int
	Notes []string
	// Whole is the command that prints all of it, if one does.
	Whole string
}

type file struct {
	patch.File
	ID   string
	HTML template.HTML
	Open bool
	// Tag is a word beside its name, and Note a sentence below the diff.
	Tag, Note string

	shortened bool
}

// changeOf gives the files ids that begin with prefix. They have no HTML before [setChanges].
func changeOf(c replay.Change, prefix, whole string) *change {
	out := &change{Size: c.Size(), Notes: slices.Clone(c.Notes), Whole: whole}
	for i, f := range c.Files[:min(len(c.Files), maxFiles)] {
		out.Files = append(out.Files, &file{File: f, ID: fmt.Sprintf("%sfile-%d", prefix, i+1)})
	}
	out.More = out.Size.Files - len(out.Files)
	return out
}

// setChanges shortens what is huge, and then the longest of the rest for as long as the page has no room.
func setChanges(changes ...*change) {
	var files []*file
	total := 0
	for _, c := range changes {
		for _, f := range c.Files {
			if len(f.Text) > hugeBytes || len(f.Text) > 4*previewBytes && generated.MatchString(f.Path) {
				f.shorten(previewBytes)
			}
			files, total = append(files, f), total+f.cost()
		}
	}
	slices.SortStableFunc(files, func(a, b *file) int { return len(b.Text) - len(a.Text) })
	for _, size := range []int{previewBytes, 0} {
		for i := 0; i < len(files) && total > changeBudget; i++ {
			total -= files[i].cost()
			files[i].shorten(size)
			total += files[i].cost()
		}
	}
	for _, c := range changes {
		c.set()
	}
}

func (f *file) cost() int {
	return len(template.HTMLEscapeString(f.Text)) + lineMarkup*strings.Count(f.Text, "\n")
}

func (f *file) shorten(size int) {
	if len(f.Text) > size && !f.Hidden {
		f.Text, f.shortened = f.Text[:strings.LastIndexByte(f.Text[:size], '\n')+1], true
	}
}

func (c *change) set() {
	var shortened, lost []string
	for _, f := range c.Files {
		if f.Status != "changed" {
			f.Tag = f.Status
		}
		switch lines := prose.Count(f.Added+f.Removed, "changed line"); {
		case f.Hidden:
			f.Note = "Its contents are not shown: it is a file of secrets, or git ignored it when the run began."
		case f.Cut && f.Text == "" && !f.shortened:
			f.Note, lost = "Its diff is no longer there.", append(lost, f.Path)
		case f.Cut:
			f.Note = "Shortened from " + lines + ". The rest is no longer there."
		case f.shortened:
			f.Note = "Shortened from " + lines + "."
			if c.Whole != "" {
				f.Note += " `" + c.Whole + "` prints the whole."
			}
		case f.Binary:
			f.Note = "A binary file."
		case f.From != "":
			f.Note = "Renamed from " + f.From + "."
		case f.Added+f.Removed == 0:
			f.Note = cmp.Or(map[string]string{"changed": "Only its permissions have changed."}[f.Status], "An empty file.")
		}
		if f.shortened || f.Cut && f.Text != "" {
			f.Tag, shortened = strings.TrimPrefix(f.Tag+", shortened", ", "), append(shortened, f.Path)
		}
		if strings.Contains(f.Text, "\n@@") {
			f.HTML = diffHTML(markup.Harmless(strings.TrimSuffix(f.Text, "\n")), false)
		}
		f.Open = !f.shortened && strings.Count(f.Text, "\n") <= maxOpenLines
	}
	if len(shortened) > 0 {
		c.Notes = append(c.Notes, "Shortened: "+prose.Some(shortened, maxNames, len(shortened))+".")
	}
	if len(lost) > 0 {
		c.Notes = append(c.Notes, "Neither the run's folder nor its checkpoints have the diff of "+prose.Some(lost, maxNames, len(lost))+".")
	}
}

// diffHTML colours a unified diff. Of each file's header it keeps the name, if that is wanted, and what else it tells.
func diffHTML(diff string, withNames bool) template.HTML {
	var out strings.Builder
	inHeader := false
	for line := range strings.SplitSeq(diff, "\n") {
		class := ""
		word, _, _ := strings.Cut(line, " ")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			if inHeader = true; !withNames {
				continue
			}
			class, line = "file", patch.Parse(line)[0].Path
		case strings.HasPrefix(line, "@@"):
			class, inHeader = "hunk", false
		case inHeader && (word == "index" || word == "---" || word == "+++"):
			continue
		case inHeader && !withNames && !strings.HasPrefix(line, "old mode") && !strings.HasPrefix(line, "new mode"):
			continue
		case inHeader:
			class = "hunk"
		case strings.HasPrefix(line, "+"):
			class = "added"
		case strings.HasPrefix(line, "-"):
			class = "removed"
		}
		if class != "" {
			class = ` class="` + class + `"`
		}
		fmt.Fprintf(&out, "<span%s>%s\n</span>", class, template.HTMLEscapeString(line))
	}
	return template.HTML(`<pre class="diff">` + out.String() + `</pre>`)
}
