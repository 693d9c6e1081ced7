package cloudagents

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/autocursor/autocursor/internal/cloud"
)

// MaxArtifactBytes is the size of the largest that is downloaded.
const MaxArtifactBytes = 2 << 30

// Artifacts returns an agent's id, and the files that it has left for the user.
func (m *Manager) Artifacts(ctx context.Context, name string) (string, []cloud.Artifact, error) {
	agent, err := m.find(ctx, name)
	if err != nil {
		return "", nil, err
	}
	listed, err := m.API.Artifacts(ctx, agent.AgentID)
	return agent.AgentID, listed, err
}

// Download is what became of one artifact.
type Download struct {
	cloud.Artifact
	File  string `json:"file,omitempty"`
	Error string `json:"error,omitempty"`
}

// Download saves the artifacts with the given paths, or all, in a folder. It writes nowhere else,
// and replaces no file. One that fails does not keep back the others.
func (m *Manager) Download(ctx context.Context, name, dir string, paths []string) ([]Download, error) {
	agentID, listed, err := m.Artifacts(ctx, name)
	if err != nil {
		return nil, err
	}
	if listed, err = choose(listed, paths); err != nil || len(listed) == 0 {
		return []Download{}, err
	}
	made := os.MkdirAll(dir, 0o750)
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, badRequest("the folder for the downloads cannot be used: %s", firstLineOf(made, err))
	}
	defer root.Close()
	var downloads []Download
	for _, a := range listed {
		file, err := m.save(ctx, root, agentID, a.Path)
		downloads = append(downloads, Download{a, file, firstLineOf(err)})
	}
	return downloads, ctx.Err()
}

func choose(listed []cloud.Artifact, paths []string) (chosen []cloud.Artifact, err error) {
	if len(paths) == 0 {
		return listed, nil
	}
	for _, path := range paths {
		i := slices.IndexFunc(listed, func(a cloud.Artifact) bool { return a.Path == path || a.Path == "artifacts/"+path })
		if i < 0 {
			return nil, badRequest("the agent has no artifact %q: see `autocursor cloud artifacts`", path)
		}
		chosen = append(chosen, listed[i])
	}
	return chosen, nil
}

// localName also refuses what would be a path on another system, or would make git run something.
func localName(path string) (string, error) {
	name, err := filepath.Localize(strings.TrimPrefix(path, "artifacts/"))
	odd := strings.ContainsFunc(path, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
	inGit := slices.ContainsFunc(strings.Split(path, "/"), func(part string) bool { return strings.EqualFold(strings.TrimRight(part, ". "), ".git") })
	if err != nil || name == "." || odd || inGit {
		return "", errors.New("its path is not that of a plain file within the folder")
	}
	return name, nil
}

func (m *Manager) save(ctx context.Context, root *os.Root, agentID, path string) (string, error) {
	name, err := localName(path)
	if err != nil {
		return "", err
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return "", err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", errors.New("a file of that name is there already: move it, or choose another folder")
	} else if err != nil {
		return "", err
	}
	if err := errors.Join(m.fetch(ctx, file, agentID, path), file.Close()); err != nil {
		return "", errors.Join(err, root.Remove(name))
	}
	return filepath.Join(root.Name(), name), nil
}

func (m *Manager) fetch(ctx context.Context, to io.Writer, agentID, path string) error {
	body, err := m.API.Download(ctx, agentID, path)
	if err != nil {
		return err
	}
	defer body.Close()
	n, err := io.Copy(to, io.LimitReader(body, MaxArtifactBytes+1))
	if n > MaxArtifactBytes {
		return fmt.Errorf("it is larger than the limit of %d GiB: get it from the agent's page", MaxArtifactBytes>>30)
	}
	return err
}
