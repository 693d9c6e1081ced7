package hookfiles

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/autocursor/autocursor/internal/hookevent"
)

const maxFaults = 5

// otherEvents are those that Cursor knows and we do not use.
var otherEvents = []hookevent.Name{"beforeReadFile", "subagentStop", "beforeTabFileRead", "afterTabFileEdit", "workspaceOpen"}

// faults tells of what we can read in a hooks.json, but for which Cursor ignores all of it without a word.
func (d *document) faults() string {
	var found []string
	add := func(offset int, what string) {
		if what != "" && len(found) < maxFaults {
			found = append(found, fmt.Sprintf("line %d has %s", 1+bytes.Count(d.was[:offset], []byte("\n")), what))
		}
	}
	if member(d.top(), "version") == nil {
		add(d.root.StartOffset, `an object with no "version"`)
	}
	for _, m := range hooksIn(d).Members {
		if name := hookevent.Name(nameOf(m)); !slices.Contains(events, name) && !slices.Contains(otherEvents, name) {
			add(m.Name.StartOffset, fmt.Sprintf("the unknown event %.60q", name))
		} else if list, ok := m.Value.Value.(*hujson.Array); ok {
			for _, entry := range list.Elements {
				add(entry.StartOffset, entryFault(entry))
			}
		} else {
			add(m.Name.StartOffset, "an event that is not a list")
		}
	}
	lastCommentEnd := bytes.LastIndex(d.was, []byte("*/"))
	for v := range d.root.All() {
		text, _ := v.Value.(hujson.Literal)
		switch last := lastIn(v.Value); {
		case last != nil && last.AfterExtra != nil:
			add(last.EndOffset, "a trailing comma")
		case bytes.Contains(text, []byte("//")):
			add(v.StartOffset, `// in a string, which Cursor takes for a comment (write \/\/)`)
		case bytes.Contains(text, []byte("/*")) && lastCommentEnd > v.StartOffset+bytes.Index(text, []byte("/*"))+1:
			add(v.StartOffset, `/* in a string, which Cursor takes for a comment (write /\u002a)`)
		}
	}
	if len(found) == 0 {
		return ""
	}
	return "Cursor may ignore every hook in " + d.path + ": " + strings.Join(found, "; ")
}

func lastIn(v hujson.ValueTrimmed) *hujson.Value {
	if o, ok := v.(*hujson.Object); ok && len(o.Members) > 0 {
		return &o.Members[len(o.Members)-1].Value
	}
	if a, ok := v.(*hujson.Array); ok && len(a.Elements) > 0 {
		return &a.Elements[len(a.Elements)-1]
	}
	return nil
}

func entryFault(v hujson.Value) string {
	entry := decode[map[string]any](v)
	if command, _ := entry["command"].(string); command == "" && entry["type"] != "prompt" {
		return "an entry with no command"
	}
	for _, field := range []string{"timeout", "loop_limit"} {
		if n, _ := entry[field].(float64); entry[field] != nil && n <= 0 {
			return "a " + field + " that is not a number above 0"
		}
	}
	return ""
}
