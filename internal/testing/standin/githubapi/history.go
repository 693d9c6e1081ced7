package githubapi

import (
	"archive/tar"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"path"
	"slices"
	"strings"
)

const workflowFolder = ".github/workflows"

func (r *Repo) git(args ...string) string {
	out, _ := exec.Command("git", append([]string{"--git-dir", r.Remote}, args...)...).Output()
	return string(out)
}

// commitOf takes a branch's name or a commit.
func (r *Repo) commitOf(ref string) string { return cmp.Or(r.Tips()[ref], ref) }

func (r *Repo) filesAt(commit string) map[string]string {
	files := map[string]string{}
	if r.Remote != "" {
		archive := tar.NewReader(strings.NewReader(r.git("archive", commit)))
		for entry, err := archive.Next(); err == nil; entry, err = archive.Next() {
			if content, _ := io.ReadAll(archive); entry.Typeflag == tar.TypeReg {
				files[entry.Name] = string(content)
			}
		}
		return files
	}
	for _, c := range slices.Backward(r.ancestry(commit)) {
		maps.Copy(files, r.Commits[c].Files)
	}
	maps.DeleteFunc(files, func(_, content string) bool { return content == "" })
	return files
}

// ancestry returns a commit and those before it, newest first.
func (r *Repo) ancestry(commit string) (commits []string) {
	if r.Remote != "" {
		return strings.Fields(r.git("rev-list", commit))
	}
	for ; commit != ""; commit = r.Commits[commit].Parent {
		commits = append(commits, commit)
	}
	return commits
}

// between returns the commits of head that base lacks, oldest first, the files that they change, and how head stands to base.
func (r *Repo) between(base, head string) (commits, files []object, status string) {
	known, fork := r.ancestry(base), ""
	for _, id := range r.ancestry(head) {
		if slices.Contains(known, id) {
			fork = cmp.Or(fork, id)
			continue
		}
		by := object{"email": r.Commits[id].By}
		if r.Remote != "" {
			by["email"] = strings.TrimSpace(r.git("log", "-1", "--format=%ce", id))
		}
		commits = slices.Insert(commits, 0, object{"sha": id, "commit": object{"author": by, "committer": by}})
	}
	before, after := r.filesAt(fork), r.filesAt(head)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if before[name] != after[name] {
			files = append(files, object{"filename": name})
		}
	}
	switch {
	case base == head:
		status = "identical"
	case fork == base:
		status = "ahead"
	case fork == head:
		status = "behind"
	default:
		status = "diverged"
	}
	return commits, files, status
}

func (s *Server) compare(h http.Header, r *http.Request) (int, any) {
	base, head, _ := strings.Cut(r.PathValue("range"), "...")
	commits, files, status := s.repo.between(s.repo.commitOf(base), s.repo.commitOf(head))
	return http.StatusOK, object{"status": status, "ahead_by": len(commits), "commits": page(h, r, s.repo.PageSize, commits), "files": files}
}

func (s *Server) pullHistory(h http.Header, r *http.Request) (int, any) {
	_, p := s.named(r)
	if p == nil {
		return refusal(http.StatusNotFound)
	}
	all, files, _ := s.repo.between(s.repo.commitOf(p.Base), s.repo.headOf(p))
	if path.Base(r.URL.Path) == "files" {
		all = files
	}
	return http.StatusOK, page(h, r, s.repo.PageSize, all)
}

func (s *Server) contents(_ http.Header, r *http.Request) (int, any) {
	files, wanted := s.repo.filesAt(s.repo.commitOf(cmp.Or(r.URL.Query().Get("ref"), s.repo.Default))), r.PathValue("path")
	var folder []object
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry := object{"type": "file", "name": path.Base(name), "path": name, "sha": fmt.Sprintf("%.20x", sha256.Sum256([]byte(files[name])))}
		if name == wanted {
			entry["encoding"], entry["content"] = "base64", []byte(files[name])
			return http.StatusOK, entry
		}
		if path.Dir(name) == wanted {
			folder = append(folder, entry)
		}
	}
	if folder == nil {
		return refusal(http.StatusNotFound)
	}
	return http.StatusOK, folder
}
