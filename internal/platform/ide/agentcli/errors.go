package agentcli

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

// transferError is a fault of the server or the network, which another try may not meet.
type transferError struct{ error }

func (e transferError) Unwrap() error { return e.error }

func transferErrorf(format string, args ...any) error {
	return transferError{fmt.Errorf(format, args...)}
}

// unpackedRatio is about how much larger the files are than their archive.
const unpackedRatio = 3.1

// withNextStep adds the next step to err, which may be nil.
func (in Installer) withNextStep(err error) error {
	const elsewhere = "or choose another place with XDG_STATE_HOME"
	next := "Install Cursor's agent yourself: see https://cursor.com/cli"
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		err = fmt.Errorf("the disk that holds %s is full", in.StateDir)
		next = fmt.Sprintf("Make room for about %.0f MB, %s", float64(in.Build.Size)*(1+unpackedRatio)/1e6, elsewhere)
	case errors.As(err, new(transferError)):
		next = "Check the connection and any proxy, and try again. Or install Cursor's agent yourself: see https://cursor.com/cli"
	case errors.Is(err, os.ErrPermission), errors.Is(err, syscall.EROFS), errors.Is(err, syscall.ENOTDIR):
		next = fmt.Sprintf("See that you may write and run programs in the folder %s, %s", in.StateDir, elsewhere)
	}
	return fmt.Errorf("%w\nNothing was installed. %s", err, next)
}
