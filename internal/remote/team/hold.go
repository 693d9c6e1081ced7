package team

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"

	"github.com/autocursor/autocursor/internal/remote/team/store"
)

// hold is a job's hold on its run. After any failure of the database it is over: the job then writes and sends
// nothing more, as if its server had been killed, and the next job goes on from what is stored.
type hold struct {
	// ctx ends with the hold.
	ctx   context.Context
	leave context.CancelCauseFunc
	store *store.Store
	lease store.Lease
	// run is as it was taken.
	run store.Run
}

type holdKey struct{}

func newHold(ctx context.Context, db *store.Store, lease store.Lease, run store.Run) *hold {
	h := &hold{store: db, lease: lease, run: run}
	h.ctx, h.leave = context.WithCancelCause(context.WithValue(ctx, holdKey{}, h))
	return h
}

func (h *hold) orLeave(err error) error {
	if err != nil {
		h.leave(err)
	}
	return err
}

func (h *hold) renew() error { return h.orLeave(h.lease.Renew(h.ctx)) }

func (h *hold) current() (store.Run, error) {
	run, err := h.lease.Run(h.ctx)
	return run, h.orLeave(err)
}

func (h *hold) change(change func(*store.Run)) error { return h.orLeave(h.lease.Change(h.ctx, change)) }

func (h *hold) saveFile(name string, data []byte) error {
	return h.orLeave(h.lease.SaveFile(h.ctx, name, data))
}

// jsonFile is one of a run's files in the database.
type jsonFile struct {
	*hold
	name string
}

func (f jsonFile) Load(into any) error {
	data, err := f.store.File(f.ctx, f.run, f.name)
	if errors.Is(err, fs.ErrNotExist) || f.orLeave(err) != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func (f jsonFile) Save(value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.saveFile(f.name, data)
}

// leaseTransport renews a job's lease just before each prompt or cancel leaves. A server that was suspended, or
// that has waited long for the rate limit, thus never sends what its successor may have sent.
type leaseTransport struct{}

func (leaseTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if h, ok := req.Context().Value(holdKey{}).(*hold); ok && req.Method != http.MethodGet {
		if err := h.renew(); err != nil {
			return nil, errors.Join(err, req.Body.Close())
		}
	}
	return http.DefaultTransport.RoundTrip(req)
}
