package agentcli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/autocursor/autocursor/internal/text/textfile"
)

type entry struct {
	tar.Header
	text string
}

func file(name string, mode int64, text string) entry {
	return entry{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: mode, Size: int64(len(text))}, text}
}

func other(kind byte, name, target string) entry {
	return entry{Header: tar.Header{Typeflag: kind, Name: name, Linkname: target}}
}

func symlink(name, target string) entry { return other(tar.TypeSymlink, "dist-package/"+name, target) }

// pack stops at an entry that cannot be written whole.
func pack(entries ...entry) []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	for _, e := range entries {
		if w.WriteHeader(&e.Header) != nil {
			break
		}
		_, _ = w.Write([]byte(e.text))
	}
	_, _ = w.Close(), zipped.Close()
	return archive.Bytes()
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

// namesIn lists all that is below dir.
func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutPrefix(path, dir+"/"); ok {
			names = append(names, name)
		}
		return err
	}))
	return names
}

// unpackBeside unpacks next to a file of the user's, and wants nothing out there changed or linked to.
func unpackBeside(t *testing.T, entries ...entry) (dir string, refusal error) {
	t.Helper()
	parent, err := filepath.EvalSymlinks(t.TempDir())
	dir, mine := filepath.Join(parent, "files"), filepath.Join(parent, "mine")
	must(t, err, os.Mkdir(dir, 0o700), os.WriteFile(mine, []byte("mine"), 0o600))
	refusal = unpack(bytes.NewReader(pack(entries...)), dir)
	if text, _ := os.ReadFile(mine); string(text) != "mine" {
		t.Errorf("the user's file holds %q", text)
	}
	for _, name := range namesIn(t, parent) {
		path := filepath.Join(parent, name)
		target, _ := filepath.EvalSymlinks(path)
		switch {
		case path == mine:
		case !textfile.Within(dir, path):
			t.Errorf("%s was written", path)
		case refusal == nil && target != "" && (!textfile.Within(dir, target) || textfile.SameFile(path, mine)):
			t.Errorf("%s leads outside", path)
		}
	}
	return dir, refusal
}

func TestUnpackKeepsFilesAndLinksButNoSpecialMode(t *testing.T) {
	dir, err := unpackBeside(t,
		entry{Header: tar.Header{Typeflag: tar.TypeXGlobalHeader, PAXRecords: map[string]string{"comment": "a commit"}}},
		other(tar.TypeDir, "./", ""), other(tar.TypeDir, "./dist-package/", ""),
		symlink("bin/early", "../node"), symlink("bin/pruned", "../gone"),
		file("./dist-package/node", 0o6777, "node"), file("dist-package/lib/index.js", 0o666, "script"),
		other(tar.TypeLink, "dist-package/lib/same.js", "dist-package/lib/index.js"))
	must(t, err)
	for name, want := range map[string]string{"node": "node", "bin/early": "node", "lib/index.js": "script", "lib/same.js": "script"} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		info, statErr := os.Stat(filepath.Join(dir, name))
		must(t, err, statErr)
		if mode := info.Mode(); string(text) != want || mode&^0o755 != 0 || (mode&0o100 != 0) != (want == "node") {
			t.Errorf("%s holds %q, with the mode %v", name, text, mode)
		}
	}
}

func TestUnpackRefuses(t *testing.T) {
	huge := file("dist-package/huge", 0o644, "")
	huge.Size = maxUnpackedGB * 1e9
	for name, c := range map[string]struct {
		why     string
		entries []entry
	}{
		"a path upwards":          {"outside", []entry{file("../mine", 0o644, "x")}},
		"a path down and up":      {"outside", []entry{file("dist-package/../../mine", 0o644, "x")}},
		"an absolute path":        {"outside", []entry{file("/dist-package/a", 0o644, "x")}},
		"another top folder":      {"outside", []entry{file("dist-package2/a", 0o644, "x")}},
		"a link upwards":          {"link out", []entry{symlink("a/b", "../../mine")}},
		"an absolute link":        {"link out", []entry{symlink("a", "/nowhere")}},
		"a hard link upwards":     {"link out", []entry{other(tar.TypeLink, "dist-package/a", "../mine")}},
		"two links that add up":   {"no place", []entry{symlink("b", "a/../mine"), symlink("a", ".")}},
		"a write through those":   {"escapes", []entry{symlink("a", "."), symlink("b", "a/.."), file("dist-package/b/new/c", 0o644, "x")}},
		"a hard link through":     {"escapes", []entry{symlink("a", "."), symlink("b", "a/.."), other(tar.TypeLink, "dist-package/c", "dist-package/b/mine")}},
		"a link moved by another": {"no place", []entry{symlink("a/b", "../mine"), other(tar.TypeLink, "dist-package/c", "dist-package/a/b")}},
		"a loop":                  {"no place", []entry{symlink("a", "a")}},
		"a file over a link":      {"exists", []entry{symlink("a", "b"), file("dist-package/a", 0o644, "x")}},
		"a device":                {"not a file", []entry{other(tar.TypeChar, "dist-package/a", "")}},
		"a pipe":                  {"not a file", []entry{other(tar.TypeFifo, "dist-package/a", "")}},
		"too many bytes in all":   {"more than 2 GB", []entry{file("dist-package/a", 0o644, "x"), huge}},
		"too many entries":        {"more than 200000", slices.Repeat([]entry{other(tar.TypeDir, ".", "")}, maxEntries+1)},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := unpackBeside(t, c.entries...); err == nil || !strings.Contains(err.Error(), c.why) {
				t.Errorf("got %v, want %q", err, c.why)
			}
		})
	}
}

func FuzzUnpack(f *testing.F) {
	f.Add("a", ".", "b", "a/..", "dist-package/b/mine", "c")
	f.Add("a/b", "../mine", "d", "a", "dist-package/a/b", "d/e")
	f.Fuzz(func(t *testing.T, first, firstTarget, second, secondTarget, hardTarget, written string) {
		entries := []entry{
			symlink(first, firstTarget), symlink(second, secondTarget),
			file("dist-package/"+written, 0o644, "x"), other(tar.TypeLink, "dist-package/hard", hardTarget),
		}
		for n := 2; n <= len(entries); n++ {
			_, _ = unpackBeside(t, entries[:n]...) // it may refuse, but never reach outside
		}
	})
}
