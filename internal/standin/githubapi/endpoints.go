package githubapi

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

func (s *Server) getRepo(http.Header, *http.Request) (int, any) {
	return http.StatusOK, object{"full_name": s.repo.Name, "default_branch": s.repo.Default}
}

func (s *Server) branch(name, commit string) object {
	return object{"name": name, "commit": object{"sha": commit}, "protected": slices.Contains(s.repo.Protected, name)}
}

func (s *Server) listBranches(h http.Header, r *http.Request) (int, any) {
	var all []object
	tips := s.repo.Tips()
	for _, name := range slices.Sorted(maps.Keys(tips)) {
		all = append(all, s.branch(name, tips[name]))
	}
	return http.StatusOK, page(h, r, s.repo.PageSize, all)
}

func (s *Server) getBranch(h http.Header, r *http.Request) (int, any) {
	name := r.PathValue("branch")
	if now := s.repo.Renamed[name]; now != "" {
		h.Set("Location", "/repos/"+s.repo.Name+"/branches/"+now)
		return refusal(http.StatusMovedPermanently)
	}
	if commit := s.repo.Tips()[name]; commit != "" {
		return http.StatusOK, s.branch(name, commit)
	}
	return refusal(http.StatusNotFound)
}

func (s *Server) deleteBranch(_ http.Header, r *http.Request) (int, any) {
	name := r.PathValue("branch")
	if s.repo.Tips()[name] == "" {
		return http.StatusUnprocessableEntity, object{"message": "Reference does not exist"}
	}
	if s.repo.remove(name) != nil {
		return refusal(http.StatusConflict)
	}
	return http.StatusNoContent, nil
}

func (s *Server) pull(number int) object {
	p, state := s.repo.Pulls[number], "open"
	if p.Closed || p.Merged {
		state = "closed"
	}
	head := object{"ref": p.Head, "sha": cmp.Or(p.Commit, s.repo.Tips()[p.Head]), "repo": object{"full_name": cmp.Or(p.HeadRepo, s.repo.Name)}}
	if p.ForkGone {
		head["repo"] = nil
	}
	return object{
		"number": number, "title": p.Title, "state": state, "merged": p.Merged, "mergeable": !p.Conflicts,
		"head": head, "base": object{"ref": p.Base, "repo": object{"full_name": cmp.Or(p.BaseRepo, s.repo.Name)}},
	}
}

func (s *Server) named(r *http.Request) (int, *Pull) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	return number, s.repo.Pulls[number]
}

func (s *Server) getPull(_ http.Header, r *http.Request) (int, any) {
	if number, p := s.named(r); p != nil {
		return http.StatusOK, s.pull(number)
	}
	return refusal(http.StatusNotFound)
}

func (s *Server) editPull(h http.Header, r *http.Request) (int, any) {
	var body struct{ State string }
	if _, p := s.named(r); p != nil {
		if json.NewDecoder(r.Body).Decode(&body) != nil || p.Merged {
			return refusal(http.StatusUnprocessableEntity)
		}
		if p.Closed = body.State == "closed"; p.Closed { // it follows its branch no further
			p.Commit = cmp.Or(p.Commit, s.repo.Tips()[p.Head])
		}
	}
	return s.getPull(h, r)
}

func (s *Server) listPulls(h http.Header, r *http.Request) (int, any) {
	var all []object
	head, base := r.URL.Query().Get("head"), r.URL.Query().Get("base")
	for _, number := range slices.Sorted(maps.Keys(s.repo.Pulls)) {
		p := s.repo.Pulls[number]
		owner, _, _ := strings.Cut(cmp.Or(p.HeadRepo, s.repo.Name), "/")
		if !p.Closed && !p.Merged && (head == "" || head == owner+":"+p.Head) && (base == "" || base == p.Base) {
			all = append(all, s.pull(number))
		}
	}
	return http.StatusOK, page(h, r, s.repo.PageSize, all)
}

func user(login string) any {
	if login == "" {
		return nil
	}
	return object{"login": login}
}

func (s *Server) reviews(h http.Header, r *http.Request) (int, any) {
	_, p := s.named(r)
	if p == nil {
		return refusal(http.StatusNotFound)
	}
	var all []object
	for _, v := range p.Reviews {
		all = append(all, object{"id": v.ID, "user": user(v.User), "author_association": v.Association, "state": v.State, "body": v.Body, "submitted_at": v.At})
	}
	return http.StatusOK, page(h, r, s.repo.PageSize, all)
}

func (s *Server) comments(h http.Header, r *http.Request) (int, any) {
	_, p := s.named(r)
	if p == nil {
		return refusal(http.StatusNotFound)
	}
	var all []object
	for _, c := range p.Comments {
		all = append(all, object{
			"id": c.ID, "pull_request_review_id": c.Review, "user": user(c.User), "author_association": c.Association,
			"path": c.Path, "line": c.Line, "diff_hunk": c.Hunk, "body": c.Body, "created_at": c.At,
		})
	}
	return http.StatusOK, page(h, r, s.repo.PageSize, all)
}

func (s *Server) checkRuns(h http.Header, r *http.Request) (int, any) {
	var all []object
	for _, c := range s.repo.Checks[r.PathValue("commit")] {
		output := object{"summary": c.Summary, "annotations_count": min(1, len(c.Annotation))}
		run := object{"id": c.ID, "name": c.Name, "status": "in_progress", "conclusion": nil, "output": output}
		if c.Conclusion != "" {
			run["status"], run["conclusion"] = "completed", c.Conclusion
		}
		if c.Log != "" {
			run["app"] = object{"slug": "github-actions"}
		}
		all = append(all, run)
	}
	return http.StatusOK, object{"total_count": len(all), "check_runs": page(h, r, s.repo.PageSize, all)}
}

func (s *Server) statuses(h http.Header, r *http.Request) (int, any) {
	var all []object
	state := "pending" // also where there is no status
	for i, v := range s.repo.Statuses[r.PathValue("commit")] {
		all = append(all, object{"context": v.Context, "state": v.State, "description": v.Description, "target_url": v.URL})
		if v.State == "error" || v.State == "failure" {
			state = "failure"
		} else if i == 0 || state == "success" {
			state = v.State
		}
	}
	return http.StatusOK, object{"state": state, "total_count": len(all), "statuses": page(h, r, s.repo.PageSize, all)}
}

func (s *Server) check(r *http.Request) Check {
	for _, c := range slices.Concat(slices.Collect(maps.Values(s.repo.Checks))...) {
		if strconv.Itoa(c.ID) == r.PathValue("id") {
			return c
		}
	}
	return Check{}
}

func (s *Server) annotations(_ http.Header, r *http.Request) (int, any) {
	return http.StatusOK, []object{{"path": ".github", "start_line": 1, "annotation_level": "failure", "message": s.check(r).Annotation}}
}

func signLog(h http.Header, r *http.Request) (int, any) {
	h.Set("Location", "http://"+r.Host+"/signed/"+r.PathValue("id"))
	return http.StatusFound, nil
}

// jobLog refuses a token, as a store does that gets two kinds of credentials.
func (s *Server) jobLog(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if r.Header.Get("Authorization") != "" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	_, _ = io.WriteString(w, s.check(r).Log)
}
