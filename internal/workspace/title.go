package workspace

import (
	"path/filepath"
	"regexp"
	"strings"
)

// remoteSuffix marks a folder on another machine, which only shares its name with ours.
var remoteSuffix = regexp.MustCompile(`\[(?:SSH|WSL|Dev Container|Container|Codespaces|Tunnel)\b`)

// TitleNames reports whether a Cursor window's title, "file - folder - Cursor", names the folder dir.
func TitleNames(title, dir string) bool {
	if remoteSuffix.MatchString(title) {
		return false
	}
	title = strings.ReplaceAll(title, " — ", " - ")
	title = strings.TrimSuffix(strings.TrimSuffix(title, " [Superuser]"), " [Administrator]")
	title = strings.TrimSuffix(title, " - Cursor")
	name := filepath.Base(dir)
	return title == name || strings.HasSuffix(title, " - "+name)
}
