package agentcli

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// topFolder holds all that is in an archive.
	topFolder = "dist-package"
	// The pinned build has about 560 MB.
	maxUnpackedGB = 2
	maxEntries    = 200_000
)

// unpack writes what is in the archive's top folder into dir, and nothing anywhere else.
func unpack(archive io.Reader, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	unzipped, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	entries, room := tar.NewReader(unzipped), int64(maxUnpackedGB*1e9)
	for count := 1; ; count++ {
		header, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return checkLinks(root)
		case err != nil:
			return err
		case count > maxEntries:
			return fmt.Errorf("it has more than %d entries", maxEntries)
		case header.Size > room:
			return fmt.Errorf("its files have more than %d GB", maxUnpackedGB)
		}
		room -= max(header.Size, 0)
		if err := extract(root, header, entries); err != nil {
			return fmt.Errorf("%q: %w", header.Name, err)
		}
	}
}

func extract(root *os.Root, header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader || header.Typeflag == tar.TypeDir && path.Clean(header.Name) == "." {
		return nil // some packers begin with these
	}
	name, ok := belowTop(header.Name)
	if !ok {
		return errors.New("it is outside the agent's folder")
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, 0o755)
	case tar.TypeReg:
		return writeFile(root, name, header.Mode&0o111 != 0, content)
	case tar.TypeSymlink:
		if path.IsAbs(header.Linkname) || !filepath.IsLocal(path.Join(path.Dir(name), header.Linkname)) {
			return errors.New("it is a link out of the agent's folder")
		}
		return root.Symlink(header.Linkname, name)
	case tar.TypeLink:
		target, ok := belowTop(header.Linkname)
		if !ok {
			return errors.New("it is a link out of the agent's folder")
		}
		return root.Link(target, name)
	}
	return errors.New("it is not a file, a folder or a link")
}

// belowTop returns an entry's path within the top folder.
func belowTop(name string) (rest string, ok bool) {
	top, rest, _ := strings.Cut(path.Clean(name), "/")
	return path.Clean(rest), top == topFolder && !slices.Contains(strings.Split(name, "/"), "..")
}

// writeFile takes neither the owner nor the mode from the archive, so no file is setuid or open to others' writing.
func writeFile(root *os.Root, name string, executable bool, content io.Reader) error {
	mode := fs.FileMode(0o644)
	if executable {
		mode = 0o755
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if _, err = io.Copy(file, content); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// checkLinks follows each link once all exist. Several that look harmless can lead outside together.
func checkLinks(root *os.Root) error {
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() != fs.ModeSymlink {
			return err
		}
		if _, err := root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%q: it is a link that leads to no place in the agent's folder", path.Join(topFolder, name))
		}
		return nil
	})
}
