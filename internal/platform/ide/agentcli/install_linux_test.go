package agentcli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// goodArchive has a launcher that, like Cursor's, works only beside its node.
func goodArchive() []byte {
	return pack(file("dist-package/cursor-agent", 0o755, "#!/bin/sh\nexec cat \"$(dirname \"$(realpath \"$0\")\")/node\"\n"),
		file("dist-package/node", 0o755, "node"))
}

func installedFiles(version string) []string {
	return []string{"agent", "agent/" + version, "agent/" + version + "/cursor-agent", "agent/" + version + "/node", "agent/cursor-agent"}
}

type rig struct {
	*testing.T
	Installer
	requests atomic.Int32
}

// expecting pins an archive. With no handler, the server sends it.
func expecting(t *testing.T, archive []byte, handler http.HandlerFunc) *rig {
	r := &rig{T: t}
	if handler == nil {
		handler = func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(archive) }
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.requests.Add(1)
		handler(w, req)
	}))
	t.Cleanup(server.Close)
	r.Installer = Installer{
		StateDir: filepath.Join(t.TempDir(), "state"), Stall: time.Hour, Progress: func(Step, int64) {},
		Build: Build{Version: "1", URL: server.URL, Size: int64(len(archive)), SHA256: fmt.Sprintf("%x", sha256.Sum256(archive))},
		Try:   func(ctx context.Context, path string) error { return exec.CommandContext(ctx, path).Run() },
	}
	return r
}

func (r *rig) installs(want bool) {
	r.Helper()
	if installed, err := r.Install(r.Context()); installed != want || err != nil {
		r.Fatalf("installed: %t, want %t; %v", installed, want, err)
	}
	r.holds(installedFiles(r.Build.Version))
	must(r.T, r.Try(r.Context(), Launcher(r.StateDir)))
}

func (r *rig) fails(parts ...string) {
	r.Helper()
	installed, err := r.Install(r.Context())
	for _, part := range append(parts, "Nothing was installed") {
		if installed || !strings.Contains(fmt.Sprint(err), part) {
			r.Errorf("installed: %t, and %q is not in: %v", installed, part, err)
		}
	}
}

func (r *rig) holds(want []string) {
	r.Helper()
	if got := namesIn(r.T, r.StateDir); !slices.Equal(got, want) {
		r.Errorf("the state folder holds %q, want %q", got, want)
	}
}

// stream sends data with no length.
func stream(w http.ResponseWriter, data []byte) {
	_, _ = w.Write(data)
	w.(http.Flusher).Flush()
}

func TestEachLinuxHasItsOwnBuild(t *testing.T) {
	for goarch, name := range map[string]string{"amd64": "x64", "arm64": "arm64"} {
		if b := Pinned("linux", goarch); !strings.Contains(b.URL, "/"+b.Version+"/linux/"+name+"/") || len(b.SHA256) != 2*sha256.Size {
			t.Errorf("%s has %+v", goarch, b)
		}
	}
	if Pinned("darwin", "arm64") != nil || Pinned("windows", "amd64") != nil || Pinned("linux", "riscv64") != nil {
		t.Error("another system has a build")
	}
}

func TestASecondInstallDownloadsNothing(t *testing.T) {
	r := expecting(t, goodArchive(), nil)
	r.installs(true)
	r.installs(false)
	if n := r.requests.Load(); n != 1 {
		t.Errorf("%d downloads", n)
	}
}

func TestAnArchiveThatIsLabelledAsGzipStaysWhole(t *testing.T) {
	expecting(t, goodArchive(), func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		stream(w, goodArchive())
	}).installs(true)
}

func TestABadDownloadIsNotUnpackedAndLeavesNothing(t *testing.T) {
	good := goodArchive()
	altered := slices.Clone(good)
	altered[4]++ // the time in gzip's header, so it could still be unpacked
	for why, handler := range map[string]http.HandlerFunc{
		"no longer has build 1": http.NotFound,
		"status 503":            func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"cannot be reached":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"it has 6 bytes":        func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"its SHA-256 is":        func(w http.ResponseWriter, _ *http.Request) { stream(w, altered) },
		"stopped after":         func(w http.ResponseWriter, _ *http.Request) { stream(w, good[:50]) },
		"connection was closed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(good)))
			stream(w, good[:50])
		},
		"it has more than": func(w http.ResponseWriter, req *http.Request) {
			for req.Context().Err() == nil {
				stream(w, good)
			}
		},
	} {
		t.Run(why, func(t *testing.T) {
			r := expecting(t, good, handler)
			r.Progress = func(step Step, _ int64) {
				if step == Unpacking {
					t.Error("it is unpacked")
				}
			}
			r.fails(why, "https://cursor.com/cli")
			r.holds(nil)
		})
	}
}

func TestAStalledDownloadIsGivenUp(t *testing.T) {
	for _, sendsAPart := range []bool{false, true} {
		r := expecting(t, goodArchive(), func(w http.ResponseWriter, req *http.Request) {
			if sendsAPart {
				stream(w, goodArchive()[:50])
			}
			<-req.Context().Done()
		})
		r.Stall = 100 * time.Millisecond
		r.fails("nothing came for", "try again")
		r.holds(nil)
	}
}

func TestABadArchiveWithTheRightHashLeavesNothing(t *testing.T) {
	for why, archive := range map[string][]byte{
		"invalid header": []byte("this is not an archive"),
		"unexpected EOF": goodArchive()[:60],
		"link out":       pack(file("dist-package/node", 0o755, "node"), symlink("cursor-agent", "../../a")),
		"no such file":   pack(file("dist-package/node", 0o755, "node")),
		"does not start": pack(file("dist-package/cursor-agent", 0o755, "#!/bin/sh\nexit 127\n")),
	} {
		r := expecting(t, archive, nil)
		r.fails(why)
		r.holds(nil)
	}
}

func TestAnInterruptionLeavesNothing(t *testing.T) {
	for _, at := range []Step{Downloading, Unpacking} {
		r := expecting(t, goodArchive(), nil)
		ctx, cancel := context.WithCancel(t.Context())
		r.Progress = func(step Step, done int64) {
			if step == at && done > 0 {
				cancel()
			}
		}
		if _, err := r.Install(ctx); !errors.Is(err, context.Canceled) {
			t.Errorf("at step %d: %v", at, err)
		}
		cancel()
		r.holds(nil)
	}
}

func TestAFullDiskIsNamed(t *testing.T) {
	r := expecting(t, goodArchive(), nil)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	said := fmt.Sprint(r.withNextStep(r.download(t.Context(), full)))
	if !strings.Contains(said, r.StateDir+" is full") || !strings.Contains(said, "XDG_STATE_HOME") {
		t.Errorf("it says: %s", said)
	}
}

func TestAStateFolderThatCannotBeMadeIsNamed(t *testing.T) {
	r := expecting(t, goodArchive(), nil)
	must(t, os.WriteFile(r.StateDir, nil, 0o600))
	r.fails(r.StateDir, "XDG_STATE_HOME")
}

func TestWhatAKilledInstallLeftIsRemoved(t *testing.T) {
	r := expecting(t, goodArchive(), nil)
	for _, anew := range []bool{true, false} {
		for _, left := range []string{r.path(partial, "files", "node"), r.path(partial, launcher), r.path("2", "node")} {
			must(t, os.MkdirAll(filepath.Dir(left), 0o700), os.WriteFile(left, nil, 0o600))
		}
		r.installs(anew)
	}
	must(t, os.Remove(Launcher(r.StateDir))) // as just before the last step
	r.installs(true)
}

func TestADamagedCopyIsReplaced(t *testing.T) {
	r := expecting(t, goodArchive(), nil)
	r.installs(true)
	must(t, os.Remove(r.path("1", "node")))
	r.installs(true)
}

func TestAnOlderBuildStaysUntilTheNewOneWorks(t *testing.T) {
	r := expecting(t, goodArchive(), nil)
	r.installs(true)
	sum := r.Build.SHA256
	r.Build.Version, r.Build.SHA256 = "2", "another"
	r.fails("SHA-256")
	r.holds(installedFiles("1"))
	r.Build.SHA256 = sum
	r.installs(true)
}

func TestOfTwoInstallsAtOnceOneWaits(t *testing.T) {
	waiting := make(chan struct{})
	r := expecting(t, goodArchive(), func(w http.ResponseWriter, _ *http.Request) {
		select {
		case <-waiting:
			stream(w, goodArchive())
		case <-time.After(time.Minute):
		}
	})
	r.Progress = func(step Step, _ int64) {
		if step == Waiting {
			close(waiting)
		}
	}
	var both sync.WaitGroup
	var installed [2]bool
	var errs [2]error
	for i := range installed {
		both.Go(func() { installed[i], errs[i] = r.Install(t.Context()) })
	}
	both.Wait()
	must(t, errs[:]...)
	if installed[0] == installed[1] || r.requests.Load() != 1 {
		t.Errorf("installed: %v, with %d downloads", installed, r.requests.Load())
	}
	r.holds(installedFiles("1"))
}
