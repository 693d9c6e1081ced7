package team

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/autocursor/autocursor/internal/cloud"
	"github.com/autocursor/autocursor/internal/remote/team/store"
	"github.com/autocursor/autocursor/internal/remote/web"
	"github.com/autocursor/autocursor/internal/run/control"
	"github.com/autocursor/autocursor/internal/runlog/journal"
	"github.com/autocursor/autocursor/internal/runlog/replay"
	"github.com/autocursor/autocursor/internal/runlog/report"
	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
)

// attach has the browser save what follows and never show it, since it is other people's.
func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
}

func (v visit) writeLog(r *http.Request, run store.Run, to io.Writer) error {
	events, err := v.store.Events(r.Context(), run, 0, func(line string) error {
		_, err := io.WriteString(to, line+"\n")
		return err
	})
	if err == nil && events == 0 {
		return refusal(control.NotReady, "the run has not begun: try again in a moment")
	}
	return err
}

func (v visit) downloadLog(w http.ResponseWriter, r *http.Request, run store.Run) error {
	attach(w, run.AgentID+".log")
	return v.writeLog(r, run, w)
}

// report lays the run out as on a desktop, for as long as it takes to make its page.
func (v visit) report(w http.ResponseWriter, r *http.Request, run store.Run) error {
	dir, err := v.scratch.newFolder()
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	log := filepath.Join(dir, "outputs", run.AgentID+".log")
	if err := errors.Join(os.MkdirAll(filepath.Dir(log), 0o700), os.MkdirAll(journal.FilesOf(log), 0o700)); err != nil {
		return err
	}
	file, err := os.Create(log)
	if err != nil {
		return err
	}
	if err := errors.Join(v.writeLog(r, run, file), file.Close(), v.writeDiffs(r, run, journal.FilesOf(log))); err != nil {
		return err
	}
	page, err := report.Page(r.Context(), replay.Source{Hide: v.masker.Mask, Served: true, Live: run.Held}, log)
	if err == nil {
		web.WriteReport(w, page)
	}
	return err
}

func (v visit) writeDiffs(r *http.Request, run store.Run, dir string) error {
	names, err := v.store.FileNames(r.Context(), run)
	for _, name := range names {
		if err == nil && path.Ext(name) == ".diff" {
			var data []byte
			data, err = v.store.File(r.Context(), run, name)
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, filepath.Base(name)), data, 0o600))
		}
	}
	return err
}

func (v visit) artifacts(r *http.Request, run store.Run) ([]cloud.Artifact, error) {
	if run.RunID == "" {
		return []cloud.Artifact{}, nil
	}
	return v.cursor.Artifacts(r.Context(), run.AgentID)
}

// downloadArtifact passes the bytes on, because Cursor's signed address would work for anybody.
func (v visit) downloadArtifact(w http.ResponseWriter, r *http.Request, run store.Run) error {
	name := r.URL.Query().Get("path")
	listed, err := v.artifacts(r, run)
	switch i := slices.IndexFunc(listed, func(a cloud.Artifact) bool { return a.Path == name }); {
	case err != nil:
		return err
	case i < 0:
		return refusal(control.Gone, "the agent has no such artifact")
	case listed[i].SizeBytes > cloudagents.MaxArtifactBytes:
		return refusal(control.Invalid, "it is larger than the limit of %d GiB", cloudagents.MaxArtifactBytes>>30)
	}
	body, err := v.cursor.Download(r.Context(), run.AgentID, name)
	if err != nil {
		return err
	}
	defer body.Close()
	attach(w, path.Base(name))
	_, err = io.Copy(w, http.MaxBytesReader(nil, body, cloudagents.MaxArtifactBytes))
	return err
}
