package hooks

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/autocursor/autocursor/cursor"
)

// maxTranscript is how much of a transcript's end is read.
const maxTranscript = 4 << 20

// readTranscript returns the prompts and replies at the end of Cursor's transcript, or nil.
func readTranscript(path string) []cursor.Message {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	data, _ := io.ReadAll(io.NewSectionReader(f, max(0, info.Size()-maxTranscript), maxTranscript)) // a part will do
	return parseTranscript(data)
}

func parseTranscript(data []byte) (messages []cursor.Message) {
	kinds := map[string]cursor.MessageType{"user": cursor.HumanMessage, "assistant": cursor.AssistantMessage}
	for line := range bytes.Lines(data) {
		var entry struct {
			Role    string
			Message struct{ Content []struct{ Type, Text string } }
		}
		if json.Unmarshal(line, &entry) != nil || kinds[entry.Role] == "" {
			continue
		}
		for _, part := range entry.Message.Content {
			// What Cursor puts before the user's words, such as an attached log, may hold an earlier marker.
			if _, query, found := strings.Cut(part.Text, "<user_query>"); found && entry.Role == "user" {
				part.Text = strings.TrimSuffix(strings.TrimSpace(query), "</user_query>")
			}
			if part.Type == "text" {
				messages = append(messages, cursor.Message{Type: kinds[entry.Role], Text: part.Text})
			}
		}
	}
	return messages
}

func holdsPrompt(messages []cursor.Message, marker cursor.Marker) bool {
	return slices.ContainsFunc(messages, func(m cursor.Message) bool { return m.Type == cursor.HumanMessage && marker.Starts(m.Text) })
}
