package web

import (
	"context"
	"net/http"
	"time"

	"github.com/autocursor/autocursor/internal/remote"
)

// cloudTime allows for Cursor's list of repositories, which can take tens of seconds.
const cloudTime = 80 * time.Second

func (s *server) cloudRoutes(api *http.ServeMux) {
	route := func(path string, read func(context.Context, *remote.Cloud, *http.Request) (any, error)) {
		api.HandleFunc("GET /api/cloud"+path, func(w http.ResponseWriter, r *http.Request) {
			ctx, cancel := context.WithTimeout(r.Context(), cloudTime)
			defer cancel()
			var value any
			c, err := s.Hub.Cloud()
			if err == nil {
				value, err = read(ctx, c, r)
			}
			s.answer(w, value, remote.CloudRefusal(err))
		})
	}
	route("/agents", func(ctx context.Context, c *remote.Cloud, _ *http.Request) (any, error) { return c.Overview(ctx) })
	route("/status", func(ctx context.Context, c *remote.Cloud, _ *http.Request) (any, error) { return c.Status(ctx) })
	route("/models", func(ctx context.Context, c *remote.Cloud, _ *http.Request) (any, error) { return c.Models(ctx) })
	route("/repositories", func(ctx context.Context, c *remote.Cloud, _ *http.Request) (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cloudTime) // it may be asked so rarely that no answer is thrown away
		defer cancel()
		return c.Repositories(ctx, false)
	})
	route("/branches", func(ctx context.Context, c *remote.Cloud, r *http.Request) (any, error) {
		return c.Branches(ctx, r.URL.Query().Get("repository"))
	})
	route("/agents/{id}", func(ctx context.Context, c *remote.Cloud, r *http.Request) (any, error) {
		return c.Show(ctx, r.PathValue("id"))
	})
}
