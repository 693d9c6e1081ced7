package team

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/cloud/github"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/run/control"
)

const (
	maxRepositories = 1000
	// connectedWait is how long the form waits for Cursor's list, which can take tens of seconds.
	connectedWait = 2 * time.Second
)

// Repository is one that a member may launch on.
type Repository struct {
	URL string `json:"url"`
	// Connected says whether Cursor may work on it. It is left out while that is not known.
	Connected *bool `json:"connected,omitempty"`
}

// Repositories are a member's own: the connected ones first, and then the last pushed.
type Repositories struct {
	Repositories []Repository `json:"repositories"`
	// Pending means that Cursor has yet to say which are connected.
	Pending bool `json:"pending,omitempty"`
}

// repositories tells nothing of those in Cursor's list that are not the member's.
func (v visit) repositories(r *http.Request) (any, error) {
	brief, cancel := context.WithTimeout(r.Context(), connectedWait)
	defer cancel()
	sources, unknown := v.connected.get(brief)
	own, err := v.github.Repositories(r.Context(), maxRepositories)
	connected := map[string]bool{}
	for _, source := range sources {
		repo, _ := cloud.ParseRepo(source.URL) // one of another kind is no member's
		connected[strings.ToLower(repo.String())] = true
	}
	list := Repositories{[]Repository{}, errors.Is(unknown, context.DeadlineExceeded)}
	for _, found := range own {
		if !found.CanPush || cloud.AllowedFrom(v.cfg).Check(found.Repo) != nil {
			continue
		}
		repo := Repository{URL: found.Repo.URL()}
		if unknown == nil {
			repo.Connected = new(connected[strings.ToLower(found.Repo.String())])
		}
		list.Repositories = append(list.Repositories, repo)
	}
	if unknown == nil {
		rank := map[bool]int{false: 1}
		slices.SortStableFunc(list.Repositories, func(a, b Repository) int { return rank[*a.Connected] - rank[*b.Connected] })
	}
	return list, err
}

func (v visit) branches(r *http.Request) (any, error) {
	repo, err := v.parseRepo(r.URL.Query().Get("repository"))
	if err != nil {
		return nil, err
	}
	return v.github.Branches(r.Context(), repo)
}

func (v visit) parseRepo(address string) (cloud.Repo, error) {
	repo, err := cloud.ParseRepo(address)
	if err != nil {
		return repo, refusal(control.Invalid, "%v", err)
	}
	return repo, v.checkAllowed(repo)
}

func (v visit) checkAllowed(repo cloud.Repo) error {
	if cloud.AllowedFrom(v.cfg).Check(repo) != nil || v.github.CheckHost(repo) != nil {
		return refusal(web.Forbidden, "%s is not within the hosts and owners that this server allows: ask whoever runs it", repo)
	}
	return nil
}

// startingPoint makes sure that the member could do the work themselves, since Cursor does it with the team's rights.
// It returns the repository's name today, and the branch or else the default one.
func (v visit) startingPoint(ctx context.Context, repo cloud.Repo, branch string) (cloud.Repo, string, error) {
	if err := v.checkAllowed(repo); err != nil {
		return repo, "", err
	}
	found, err := v.github.Repository(ctx, repo)
	if github.HasStatus(err, http.StatusNotFound) || err == nil && !found.CanPush {
		return repo, "", refusal(web.Forbidden, "you cannot push to %s: check its name, or ask its owner for write access", repo)
	} else if err != nil {
		return repo, "", err
	}
	repo, branch = found.Repo, cmp.Or(branch, found.DefaultBranch)
	if err := v.checkAllowed(repo); err != nil { // it may have moved to another owner
		return repo, "", err
	}
	if err := cloud.CheckBranch(branch); err != nil {
		return repo, "", refusal(control.Invalid, "%v", err)
	}
	exists, err := v.github.HasBranch(ctx, repo, branch)
	if err == nil && !exists {
		err = refusal(control.Invalid, "%s has no branch %s: push it, or choose another", repo, branch)
	}
	return repo, branch, err
}

func (v visit) checkModel(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	models, err := v.models.get(ctx)
	if err == nil && !slices.ContainsFunc(models, func(m cloud.Model) bool { return m.ID == id }) {
		return refusal(control.Invalid, "Cursor does not offer the model %.100q: choose another", id)
	}
	return err
}
