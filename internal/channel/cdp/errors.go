package cdp

import (
	"fmt"
	"runtime"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/lazy"
)

// SetupError says why the channel cannot reach Cursor, and what the user can do about it.
type SetupError struct {
	Cause, Next string
}

func (e *SetupError) Error() string { return e.Cause + ". " + e.Next }

// SelectorsError is a fault in the user's file of selectors. Line is 0 and Key is "" where there is none to name.
type SelectorsError struct {
	File    string
	Line    int
	Key     string
	Problem string
}

func (e *SelectorsError) Error() string {
	where := e.File
	if e.Line > 0 {
		where += fmt.Sprintf(":%d", e.Line)
	}
	if e.Key != "" {
		where += ": " + e.Key
	}
	return where + ": " + e.Problem
}

// howToEnable says how to start Cursor with the debugging port that an address names.
func howToEnable(address string) string {
	flag := "--remote-debugging-port=9222"
	if port := portIn.FindStringSubmatch(address); port != nil {
		flag = "--remote-debugging-port=" + port[1]
	}
	switch runtime.GOOS {
	case "darwin":
		return "Quit Cursor completely, then start it with `open -a Cursor --args " + flag + "`."
	case "windows":
		return "Quit Cursor completely, then start it from PowerShell with `" + `& "$env:LOCALAPPDATA\Programs\cursor\Cursor.exe" ` + flag + "`."
	}
	return "Quit Cursor completely, then start it with `cursor " + flag + "`."
}

var portIn = lazy.MustCompile(`:(\d+)(/|$)`)

func notReady(format string, args ...any) error {
	return fmt.Errorf("%w: %s", cursor.ErrNotReady, fmt.Sprintf(format, args...))
}

func gone(what string) error { return fmt.Errorf("%s is %w", what, cursor.ErrGone) }
