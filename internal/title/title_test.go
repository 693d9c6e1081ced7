package title

import "testing"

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
