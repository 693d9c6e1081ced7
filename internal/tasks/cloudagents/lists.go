package cloudagents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/text/textfile"
)

const (
	repositoriesMaxAge = time.Hour
	// repositoriesInterval keeps all processes together within Cursor's 30 requests an hour.
	repositoriesInterval = 2 * time.Minute
)

// Branches lists a repository's branches, the default one first.
func (m *Manager) Branches(ctx context.Context, address string) ([]github.Branch, error) {
	repo, err := cloud.ParseRepo(address)
	if err == nil {
		err = errors.Join(m.Allowed.Check(repo), m.GitHub.CheckHost(repo))
	}
	if err != nil {
		return nil, BadRequest{err}
	}
	return m.GitHub.Branches(ctx, repo)
}

// Repository is one that Cursor may work on.
type Repository struct {
	URL string `json:"url"`
	// Allowed means that the configuration lets a run use it.
	Allowed bool `json:"allowed"`
}

// Repositories is Cursor's list, as it was at some time.
type Repositories struct {
	Repositories []Repository `json:"repositories"`
	At           time.Time    `json:"at"`
	// Warning says why it is not newer.
	Warning string `json:"warning,omitempty"`
}

type repositoryCache struct {
	Sources     []cloud.Source
	At, AskedAt time.Time
}

// Repositories keeps Cursor's answer for an hour, unless refresh is set. It can take tens of seconds.
func (m *Manager) Repositories(ctx context.Context, refresh bool) (Repositories, error) {
	cache, err := m.cachedRepositories(ctx, refresh)
	if cache.At.IsZero() {
		return Repositories{}, err
	}
	list := Repositories{[]Repository{}, cache.At, firstLineOf(err)}
	for _, s := range cache.Sources {
		repo, err := cloud.ParseRepo(s.URL)
		list.Repositories = append(list.Repositories, Repository{s.URL, err == nil && m.Allowed.Check(repo) == nil})
	}
	return list, nil
}

func (m *Manager) cachedRepositories(ctx context.Context, refresh bool) (cache repositoryCache, err error) {
	path := m.file("repositories-" + m.account + ".json")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return cache, err
	}
	lock := flock.New(path + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return cache, err
	}
	defer lock.Close()
	if textfile.ReadJSON(path, &cache) != nil {
		cache = repositoryCache{}
	}
	if !refresh && time.Since(cache.At).Abs() < repositoriesMaxAge {
		return cache, nil
	}
	if wait := repositoriesInterval - time.Since(cache.AskedAt).Abs(); wait > 0 {
		return cache, fmt.Errorf("Cursor lets its list of repositories be read only rarely: try again in %s", wait.Round(time.Second))
	}
	cache.AskedAt = time.Now().UTC()
	sources, err := m.API.Repositories(ctx)
	if err == nil {
		cache.Sources, cache.At = sources, cache.AskedAt
	}
	return cache, errors.Join(err, textfile.SaveJSON(path, cache))
}
