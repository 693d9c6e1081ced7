// Package testguard knows tests when it sees them.
package testguard

import (
	"regexp"
	"strings"
)

var testFile = regexp.MustCompile(`(?:^|/)(?:(?:tests?|__tests__|spec)/.*|tests?|(?:run_?)?tests?[_-][^/]*|run[_-]?tests?|[^/]*[._-](?:test|spec)s?|[^/]*Tests?)` +
	`\.(?:py|go|[cm]?[jt]sx?|rs|java|kt|rb|php|cs|swift|exs|sh|bats|c|cc|cpp|lua|pl)$`)

// IsTestFile reports whether the slash-separated path is named as test code is.
func IsTestFile(path string) bool {
	return (strings.Contains(path, "est") || strings.Contains(path, "spec")) && testFile.MatchString(path)
}

// MayHoldTests is IsTestFile, but for Rust, whose tests live beside the code.
func MayHoldTests(path string) bool { return IsTestFile(path) || strings.HasSuffix(path, ".rs") }

var (
	rustTest = regexp.MustCompile(`^\s*(?:#\[(?:\w+::)?test|assert(?:_eq|_ne)?!)`)
	// anyTest is a test, an assertion, or a row of a table of cases.
	anyTest = regexp.MustCompile(`^\s*(?:(?:async )?def test|func (?:Test|Fuzz|Example)|(?:it|test)(?:\.each)?[ (]|@(?:Parameterized)?Test|\[(?:Fact|Test)|[{(\[].*[})\]],?\s*$|if \[|\[\[? )|` +
		`^[^#/]*(?:\bassert|\bexpect\(|\bt\.(?:Error|Fatal)|\brequire\.[A-Z]|\bexit[ (]1)`)
)

// Added counts how many more tests, assertions and cases a unified diff adds than it removes.
func Added(diff string) int {
	added, pattern := 0, anyTest
	for line := range strings.Lines(diff) {
		switch {
		case strings.HasPrefix(line, "diff --git "):
			if pattern = anyTest; strings.HasSuffix(line, ".rs\n") {
				pattern = rustTest
			}
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
		case line[0] == '+' && pattern.MatchString(line[1:]):
			added++
		case line[0] == '-' && pattern.MatchString(line[1:]):
			added--
		}
	}
	return max(0, added)
}
