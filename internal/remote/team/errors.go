package team

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/autocursor/autocursor/cursor"
	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/remote"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/run/control"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
)

// forMember leaves out the advice that only a terminal could follow.
func forMember(message string) string {
	message, _ = remote.CutAdvice(strings.ReplaceAll(message, cursor.ErrRefused.Error()+": ", ""))
	return message
}

// refuse answers with an error. One that is the server's own goes to its log, since it may name the database or a folder.
func (v visit) refuse(w http.ResponseWriter, r *http.Request, err error) {
	refused := refusalFor(err)
	if refused == nil {
		if r.Context().Err() == nil {
			v.log.Error("a request has failed", "route", r.Pattern, "member", v.member.Login, "error", v.masker.MaskKnown(err.Error()))
		}
		web.Refuse(w, http.StatusInternalServerError, control.Failed, "the server could not do this, and its log says why: try again, or tell whoever runs it")
		return
	}
	status, special := map[control.Code]int{control.Gone: http.StatusNotFound, web.Unauthorized: http.StatusUnauthorized, web.Forbidden: http.StatusForbidden}[refused.Code]
	if !special {
		status = web.StatusOf(refused)
	}
	web.Refuse(w, status, refused.Code, forMember(v.masker.Mask(refused.Message)))
}

func refusalFor(err error) *control.Refusal {
	if refused, ok := errors.AsType[*control.Refusal](err); ok {
		return refused
	}
	if full, ok := errors.AsType[*cloud.CapError](err); ok {
		return &control.Refusal{Code: control.NotReady, Message: full.WithoutSetting()}
	}
	code := control.Failed
	switch {
	case errors.Is(err, store.ErrSignedOut):
		code, err = web.Unauthorized, store.ErrSignedOut
	case errors.Is(err, store.ErrNotFound):
		code = control.Gone
	case errors.As(err, new(cloudagents.BadRequest)):
		code = control.Invalid
	case errors.As(err, new(*github.Refusal)):
		code = control.NotReady
	case errors.As(err, new(*github.Error)), errors.As(err, new(*cloud.Error)):
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("no answer came in time: see the status page")
	default:
		return nil
	}
	return &control.Refusal{Code: code, Message: err.Error()}
}
