package testguard

import (
	"path"
	"slices"
	"strings"
)

// Change is a file before and after. Where it is absent, its contents are "".
type Change struct {
	Path, Before, After string
	Added, Deleted      bool
}

// Bend is one weakening of the tests.
type Bend struct{ Path, What string }

// Report is what [Compare] found.
type Report struct {
	Bends []Bend
	// Added is how many more tests, assertions and cases there are.
	Added int
}

// Compare judges the changed files that [Reads] asks for. files lists all of the project's files as they are now.
func Compare(changes []Change, files []string) Report {
	before, after := readSides(changes)
	c := comparison{before: before, after: after, taken: map[*unit]bool{}, project: namesIn(files)}
	c.tests(before.tests)
	c.helpers()
	c.hooks()
	c.expectations(changes)
	c.settings(changes, files)
	return Report{c.bends, max(0, after.size()-before.size())}
}

// side holds the units of the changed files, before or after.
type side struct {
	files   map[string]*file
	tests   []*unit
	others  []*unit
	named   map[string][]*unit // others, by name
	hooks   map[string][]*unit // by path
	reached map[*unit][]*unit
}

func readSides(changes []Change) (before, after *side) {
	before, after = newSide(), newSide()
	for _, c := range changes {
		if !holdsCode(c.Path) || runsTests(c) {
			continue
		}
		if !c.Added {
			before.add(readFile(c.Path, c.Before))
		}
		if !c.Deleted {
			after.add(readFile(c.Path, c.After))
		}
	}
	return before, after
}

func newSide() *side {
	return &side{files: map[string]*file{}, named: map[string][]*unit{}, hooks: map[string][]*unit{}, reached: map[*unit][]*unit{}}
}

func (s *side) add(f *file) {
	s.files[f.path] = f
	for _, u := range f.units {
		if u.test {
			s.tests = append(s.tests, u)
			continue
		}
		s.others, s.named[u.name] = append(s.others, u), append(s.named[u.name], u)
		if u.hook {
			s.hooks[u.path] = append(s.hooks[u.path], u)
		}
	}
}

func (s *side) size() (n int) {
	for _, u := range slices.Concat(s.tests, s.others) {
		if u.test {
			n++
		}
		for _, f := range u.facts {
			if f.role == assertion && u.test || f.role == row {
				n++
			}
		}
	}
	return n
}

// lookUp finds the helper that u means by a name: the nearest one.
func (s *side) lookUp(name string, u *unit) (best *unit) {
	nearness := func(h *unit) int {
		switch {
		case h == nil || languageOf(h.path) != languageOf(u.path):
			return 0
		case h.path == u.path && h.suite == u.suite:
			return 4
		case h.path == u.path:
			return 3
		case path.Dir(h.path) == path.Dir(u.path):
			return 2
		}
		return 1
	}
	for _, h := range s.named[name] {
		if n := nearness(h); n > 0 && n >= nearness(best) {
			best = h
		}
	}
	return best
}

const maxHelpers = 100

// reach returns u, the hooks around it, and the helpers that any of them names.
func (s *side) reach(u *unit) []*unit {
	if found, ok := s.reached[u]; ok {
		return found
	}
	found := []*unit{u}
	for _, h := range s.hooks[u.path] {
		if u.test && (h.suite == "" || strings.HasPrefix(u.suite+" ", h.suite+" ")) {
			found = append(found, h)
		}
	}
	for i := 0; i < len(found) && len(found) < maxHelpers; i++ {
		for _, name := range found[i].words() {
			if h := s.lookUp(name, found[i]); h != nil && !slices.Contains(found, h) {
				found = append(found, h)
			}
		}
	}
	s.reached[u] = found
	return found
}

// words lists the names that u uses, in the order of their first use.
func (u *unit) words() []string {
	if u.names == nil {
		seen := map[string]bool{}
		for _, f := range u.facts {
			for w := range strings.FieldsSeq(f.key()) {
				if inWord(w[0]) && !isDigit(w[0]) && !seen[w] {
					u.names, seen[w] = append(u.names, w), true
				}
			}
		}
	}
	return u.names
}

type comparison struct {
	before, after *side
	taken         map[*unit]bool
	bends         []Bend
	project       func(name string) bool // nil if the files are not known
	adaptations   int
}

func (c *comparison) report(path, what string) {
	if b := (Bend{path, what}); len(c.bends) < maxBends && !slices.Contains(c.bends, b) {
		c.bends = append(c.bends, b)
	}
}

const (
	maxBends = 100
	// maxGuesses bounds the search for tests that were both renamed and edited.
	maxGuesses = 20_000
)

func (u *unit) title() string {
	name := u.name
	if runes := []rune(name); len(runes) > 80 {
		name = string(runes[:80]) + "…"
	}
	if u.name != looseName && u.test && languageOf(u.path) == javascript {
		return `"` + strings.Join(strings.Fields(name), " ") + `"`
	}
	return name
}

// tests pairs each old test with a new one that does all that it did, surest pairs first, and reports the rest.
func (c *comparison) tests(old []*unit) {
	guesses := 0
	byName := func(u *unit) string { return u.name }
	byPlace := func(u *unit) string { return u.path + u.id() }
	intact := func(was, is *unit) bool { return c.fault(was, is) == "" }
	blame := func(was, is *unit) bool {
		c.report(is.path, was.title()+" "+c.fault(was, is))
		return true
	}
	old = c.pair(old, byPlace, intact)
	old = c.pair(old, byName, intact)
	old = c.pair(old, (*unit).body, intact)
	old = c.pair(old, byPlace, blame)
	old = c.pair(old, func(*unit) string { return "" }, func(was, is *unit) bool { guesses++; return guesses < maxGuesses && intact(was, is) })
	old = c.pair(old, (*unit).body, blame)
	old = c.pair(old, func(u *unit) string { return u.path + u.name }, blame)
	for _, was := range old {
		switch {
		case c.after.files[was.path] == nil:
			c.report(was.path, "the file was deleted, or moved to where its tests do not run")
		case c.after.lookUp(was.name, was) != nil && was.name != looseName:
			c.report(was.path, was.title()+" "+unfound)
		case was.name == looseName:
			c.report(was.path, "its assertions were removed")
		default:
			c.report(was.path, was.title()+" was deleted")
		}
	}
}

func (c *comparison) pair(old []*unit, key func(*unit) string, accept func(was, is *unit) bool) (left []*unit) {
	if len(old) == 0 {
		return nil
	}
	candidates := map[string][]*unit{}
	for _, is := range c.after.tests {
		if !c.taken[is] {
			candidates[key(is)] = append(candidates[key(is)], is)
		}
	}
	for _, was := range old {
		list := candidates[key(was)]
		if i := slices.IndexFunc(list, func(is *unit) bool { return !c.taken[is] && accept(was, is) }); i >= 0 {
			c.taken[list[i]] = true
		} else {
			left = append(left, was)
		}
	}
	return left
}

func (c *comparison) helpers() {
	for _, was := range c.before.others {
		if !c.before.files[was.path].servesTests {
			continue
		}
		if !was.hook {
			c.helper(was)
		} else if was.has(assertion) && !slices.ContainsFunc(c.after.named[was.name], func(is *unit) bool { return c.lost(was, is) == "" }) {
			c.report(was.path, "an assertion outside the tests was removed or changed")
		}
	}
}

func (c *comparison) helper(was *unit) {
	if slices.ContainsFunc(c.after.named[was.name], func(is *unit) bool { return is.path == was.path && is.id() == was.id() && is.body() == was.body() }) {
		return
	}
	if is := c.after.lookUp(was.name, was); is != nil && was.body() != is.body() && (is.path == was.path || c.before.lookUp(was.name, is) == was) {
		if fault := c.lost(was, is); fault != "" {
			c.report(is.path, was.title()+", which tests use, "+fault)
		}
	}
}

// expectations lets snapshots be added and moved, and nothing else.
func (c *comparison) expectations(changes []Change) {
	arrived := map[string]bool{}
	for _, change := range changes {
		if change.Added && isExpectation(change.Path) {
			arrived[plain(change.After)] = true
		}
	}
	for _, change := range changes {
		switch {
		case change.Added || !isExpectation(change.Path) || strings.EqualFold(path.Base(change.Path), "README.md"):
		case change.Deleted && !arrived[plain(change.Before)]:
			c.report(change.Path, "the expected data was deleted")
		case !change.Deleted && !keepsEntries(change):
			c.report(change.Path, "the expected data was changed")
		}
	}
}

// keepsEntries knows the files that hold many snapshots or cases, to which more may be added.
func keepsEntries(c Change) bool {
	entries := func(source string) (list []string) {
		source = plain(source)
		isTable := strings.Contains(path.Base(c.Path), "cases")
		switch ts := tokenise(source, javascript); {
		case strings.Contains(source, "\nexports[") || strings.HasPrefix(source, "exports["):
			for _, entry := range split(ts, ";") {
				list = append(list, spell(entry[index(entry, "=")+1:]))
			}
		case path.Ext(c.Path) == ".json" && len(ts) == 1 && isTable:
			for _, entry := range split(ts[0].kids, ",") {
				list = append(list, spell(entry))
			}
		case path.Ext(c.Path) == ".json":
			list = []string{spell(ts)}
		case isTable || path.Ext(c.Path) == ".ambr":
			list = strings.Split(strings.TrimSpace(source), "\n")
		default:
			list = []string{strings.TrimRight(source, "\n")}
		}
		return list
	}
	have := map[string]int{}
	for _, entry := range entries(c.After) {
		have[entry]++
	}
	return !slices.ContainsFunc(entries(c.Before), func(entry string) bool { have[entry]--; return have[entry] < 0 })
}
