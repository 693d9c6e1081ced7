package config

import (
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/internal/llm"
	"github.com/autocursor/autocursor/internal/platform/process"
)

// A file in the current folder may have come with a cloned project, or have been written by the agent.

// applyFoundFile takes the harmless settings of a found file, and returns the names of the others.
func (c *Config) applyFoundFile(opts Options) (ignored []string, problems []Problem) {
	found := newConfig()
	problems = found.readFile(c.Path, opts)
	c.Exists, c.foundLines = true, map[string]int{}
	theirs := leavesOf(reflect.ValueOf(found).Elem(), "")
	for i, s := range leavesOf(reflect.ValueOf(c).Elem(), "") {
		given, how := theirs[i].value, s.tag.Get("found")
		_, ownSays := c.lines[s.name]
		switch {
		case found.lines[s.name] == 0 || reflect.DeepEqual(given.Interface(), s.value.Interface()):
			continue
		case how == "fills" && ownSays:
			c.warn("%s in %s is not used, because %s has it too.", s.name, c.Path, c.ownPath)
			continue
		case how == "" || s.name == "channels" && slices.Contains(found.Channels, "cloud"): // that one costs money
			ignored = append(ignored, s.name)
			continue
		case how == "adds":
			s.value.Set(reflect.AppendSlice(s.value, given))
		default:
			s.value.Set(given)
		}
		c.foundLines[s.name] = found.lines[s.name]
	}
	if found.Regions != newConfig().Regions { // the regions of two files were not measured together
		c.Regions, c.Anchor = found.Regions, found.Anchor
	}
	if ignored != nil {
		c.warn("%s was only found in this folder, so these settings are not used: %s. If you trust the file, add --config %s.",
			c.Path, strings.Join(ignored, ", "), fileName)
	}
	return ignored, problems
}

// leavesOf returns the settings that are no sections, by their dotted names.
func leavesOf(section reflect.Value, parent string) (leaves []setting) {
	for _, s := range settingsOf(section) {
		s.name = dotted(parent, s.name)
		if isSection(s.value) {
			leaves = append(leaves, leavesOf(s.value, s.name)...)
		} else {
			leaves = append(leaves, s)
		}
	}
	return leaves
}

// takesLocalKeys reports whether the .env of the current folder is the user's for us, as in Auto-Cursor's layout.
// If it is not, it names the keys that are left unused.
func (c *Config) takesLocalKeys(local keySource, suspect bool) bool {
	var keys []string
	ours := []string{llm.WorkspaceVariable}
	for _, names := range keyVariables() {
		ours = append(ours, names.key, names.base)
		if _, has := local.vars[names.key]; has {
			keys = append(keys, names.key)
		}
	}
	others := false
	for name := range local.vars {
		others = others || nearest(name, ours) == ""
	}
	if c.Found && !suspect && !others && (keys == nil || !isTracked(local.file)) {
		return true
	}
	if keys != nil {
		c.warn("%s seems to belong to the project, so autocursor does not use its %s. Keys for autocursor go in the environment, or in %s.",
			local.file, strings.Join(keys, " and "), c.EnvPath())
	}
	return false
}

// isTracked reports whether a file is in git, and so may be somebody else's.
func isTracked(file string) bool {
	git, err := process.Git.Find()
	return err == nil && exec.Command(git, "-C", filepath.Dir(file), "-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", filepath.Base(file)).Run() == nil
}
