package github

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/autocursor/autocursor/internal/cloud"
)

// NewSignedInClient is [NewClient] for the token of somebody who has signed in.
func NewSignedInClient(token, baseURL string) (*Client, error) {
	c, err := NewClient(token, baseURL)
	if err == nil {
		c.signedIn = true
	}
	return c, err
}

// SiteOf returns the address of the pages and the git of the GitHub server whose API is at baseURL.
func SiteOf(baseURL string) string {
	site, err := url.Parse(strings.TrimSuffix(strings.TrimRight(baseURL, "/"), "/api/v3"))
	if err != nil {
		return baseURL
	}
	if site.Host == "api.github.com" || strings.HasSuffix(site.Host, ".ghe.com") {
		site.Host = strings.TrimPrefix(site.Host, "api.")
	}
	return site.String()
}

// User is whose the token is.
type User struct {
	// ID stays when the Login changes.
	ID             int64
	Login          string
	VerifiedEmails []string
}

// User needs the scope user:email.
func (c *Client) User(ctx context.Context) (User, error) {
	found, err := read(ctx, c, func() (*github.User, *github.Response, error) { return c.api.Users.Get(ctx, "") })
	if err != nil {
		return User{}, err
	}
	user := User{ID: found.GetID(), Login: found.GetLogin()}
	emails, err := readAll(ctx, c, c.api.Users.ListEmailsIter(ctx, new(pageSize())))
	for _, email := range emails {
		if email.GetVerified() {
			user.VerifiedEmails = append(user.VerifiedEmails, email.GetEmail())
		}
	}
	return user, err
}

// Repository is one that the token can see.
type Repository struct {
	// Repo is its name today, also if it was asked for by an earlier one.
	Repo          cloud.Repo
	DefaultBranch string
	CanPush       bool
}

func repositoryOf(r *github.Repository) (Repository, error) {
	repo, err := cloud.ParseRepo(r.GetHTMLURL())
	return Repository{repo, r.GetDefaultBranch(), r.GetPermissions().GetPush() && !r.GetArchived()}, err
}

// Repository reads one.
func (c *Client) Repository(ctx context.Context, repo cloud.Repo) (Repository, error) {
	found, err := c.readRepository(ctx, repo)
	if err != nil {
		return Repository{}, err
	}
	return repositoryOf(found)
}

func (c *Client) readRepository(ctx context.Context, repo cloud.Repo) (*github.Repository, error) {
	if err := c.CheckHost(repo); err != nil {
		return nil, err
	}
	found, err := read(ctx, c, func() (*github.Repository, *github.Response, error) {
		return c.api.Repositories.Get(ctx, repo.Owner, repo.Name)
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", repo, err)
	}
	return found, nil
}

// Repositories lists the user's own and those of their organizations, the last pushed first: at most so many.
func (c *Client) Repositories(ctx context.Context, most int) ([]Repository, error) {
	opts := &github.RepositoryListByAuthenticatedUserOptions{Sort: "pushed", ListOptions: pageSize()}
	return read(ctx, c, func() (all []Repository, _ *github.Response, _ error) {
		for found, err := range c.api.Repositories.ListByAuthenticatedUserIter(ctx, opts) {
			if err != nil {
				return nil, nil, err
			}
			if repo, err := repositoryOf(found); err == nil { // no run could name another
				all = append(all, repo)
			}
			if len(all) == most {
				break
			}
		}
		return all, nil, nil
	})
}

// HasBranch reports whether a repository has a branch of that very name.
func (c *Client) HasBranch(ctx context.Context, repo cloud.Repo, name string) (bool, error) {
	branch, err := c.branch(ctx, repo, name)
	return branch.Name == name, err
}
