package title

import (
	"strings"
	"testing"
)

func TestTitles(t *testing.T) {
	for _, c := range []struct {
		title, project  string
		mentions, names bool
	}{
		{"main.go - shop - Cursor", "shop", true, true},
		{"● main.go — shop", "shop", true, true},
		{"shop - Cursor [Administrator]", "shop", true, true},
		{"main.go - shop [SSH: box] - Cursor", "shop [SSH: box]", true, false},
		{"shop.md - workshop - Cursor", "workshop", false, false},
		{"Cursor Agents", "", false, false},
	} {
		if project, mentions, names := Project(c.title), Mentions(c.title, "/src/shop"), Names(c.title, "/src/shop"); project != c.project || mentions != c.mentions || names != c.names {
			t.Errorf("%q: project %q, mentions %v, names %v", c.title, project, mentions, names)
		}
	}
}

// FuzzTitle holds that the open file's name never changes which project a title names.
func FuzzTitle(f *testing.F) {
	f.Add("main.go", "shop")
	f.Add("a - Cursor", "shop (1)")
	f.Add("a", "shop – old")
	f.Add("a", "caf\xe9")
	f.Fuzz(func(t *testing.T, file, folder string) {
		Mentions(file, folder)
		if folder == "" || strings.ContainsAny(folder, `/\:[`) || strings.Trim(folder, " -—–") != folder || remote.MatchString(file) {
			return
		}
		shown := "● " + file + "x - " + folder + " - Cursor"
		if !IsCursors(shown) || !Mentions(shown, folder) || !Names(shown, folder) || Project(shown) != Project("a - "+folder+" - Cursor") {
			t.Errorf("%q: project %q, mentions %v, names %v", shown, Project(shown), Mentions(shown, folder), Names(shown, folder))
		}
		if far := file + "x - " + folder + " [SSH: box] - Cursor"; Names(far, folder) {
			t.Errorf("%q is taken for a folder on this machine", far)
		}
	})
}
