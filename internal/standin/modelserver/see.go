package modelserver

import (
	"context"
	"errors"
)

func see(context.Context, Request) (any, error) { return nil, errors.ErrUnsupported }
