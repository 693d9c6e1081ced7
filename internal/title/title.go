// Package title reads the titles of Cursor's windows, such as "main.go - shop [SSH: box] - Cursor".
package title

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/lazy"
)

var (
	appName   = lazy.MustCompile(`(^| [-—–] )Cursor( Nightly)?( \[[^]]*\])?$|^Cursor Agents( - |$)`)
	separator = lazy.MustCompile(` [-—–] `)
	remote    = lazy.MustCompile(`\[(?:SSH|WSL|Dev Container|Container|Codespaces|Tunnel)\b`)
)

// IsCursors reports whether a title names the program.
func IsCursors(title string) bool { return appName.MatchString(title) }

// Project returns the part of a title that stays the same whichever file is open.
func Project(title string) string {
	parts := separator.Split(appName.ReplaceAllString(title, ""), -1)
	return parts[len(parts)-1]
}

// Mentions reports whether a folder of that name, here or on another machine, may be the one that is open.
func Mentions(title, folder string) bool {
	padded, name := " - "+plainDashes(title)+" - ", " - "+plainDashes(filepath.Base(folder))
	return slices.ContainsFunc([]string{" -", " [", " ("}, func(next string) bool { return strings.Contains(padded, name+next) })
}

// Names reports whether the open folder is on this machine and has the name of this one.
func Names(title, folder string) bool {
	rest := " - " + plainDashes(appName.ReplaceAllString(title, ""))
	return !remote.MatchString(title) && strings.HasSuffix(rest, " - "+plainDashes(filepath.Base(folder)))
}

// plainDashes writes every system's separator alike.
var plainDashes = strings.NewReplacer("—", "-", "–", "-").Replace
