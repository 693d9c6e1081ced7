// Package report writes a run's log as one self-contained web page.
package report

import (
	"errors"
	"io"
)

// Write writes the page of the log at logPath.
func Write(w io.Writer, logPath string) error {
	return errors.New("the page cannot be written yet")
}
