package cursor

import (
	"regexp"
	"strings"
)

// Reply is the agent's answer to one prompt.
type Reply struct {
	Text        string `json:"text"`
	Summary     string `json:"summary,omitempty"`
	TestCommand string `json:"testCommand,omitempty"`
	// Matched means that the text was seen to follow the prompt's marker. A
	// channel that sees the whole chat gives no text without it.
	Matched bool `json:"matched"`
}

const maxSummaryRunes = 1000

var (
	summaryLabel = regexp.MustCompile(`(?im)^[\s#*_>-]*(?:summary|总结|摘要)[*_ ]*(?:[:：][*_ ]*|$)`)
	commandLabel = regexp.MustCompile(`(?im)(?:test(?:ing)? ?command|command to (?:run the tests|test)|run (?:the )?tests(?: with)?|to test(?:, run)?|测试命令)[*_ ]*(?:[:：][*_ ]*|$)`)
	// runnerLine finds an unlabelled command. Whether it may run is for a policy to say.
	runnerLine = regexp.MustCompile(`^(?:(?:cd|source|\.) \S+ *(?:&&|;) *)*(?:(?:uv|poetry|pipenv|pdm) run |npx |bundle exec )?(?:\S*/)?` +
		`(?:pytest|tox|jest|vitest|mocha|rspec|phpunit|ctest|python[\d.]* (?:-m (?:pytest|unittest)|\S*test\S*)|node --test|` +
		`(?:go|cargo|dotnet|deno|bun|mix|swift|make|mvnw?|gradlew?|npm|yarn|pnpm)(?: run)? test\S*|(?:(?:ba)?sh )?\S*test\S*\.sh)(?: |$)`)
	prose      = regexp.MustCompile(`[a-z][.!:]$|, | (?:is|are|was|now|has|pass(?:es|ed)|fail(?:s|ed)) `)
	inlineCode = regexp.MustCompile("`([^`\n]+)`")
	fenceLine  = regexp.MustCompile("(?i)^(?:```.*|~~~.*|bash|sh|shell|zsh|console|powershell|copy)$")
	noCommand  = regexp.MustCompile(`(?i)^\W*(?:none|n/a|not applicable|no tests?)\b`)
	unbend     = strings.NewReplacer("\u00a0", " ", "—", "--", "–", "-", "‘", "'", "’", "'", "“", `"`, "”", `"`)
)

// ParseReply finds the summary and the proposed test command in a reply, be it
// Markdown, plain text or the output of OCR.
func ParseReply(text string) Reply {
	text = strings.TrimSpace(text)
	return Reply{Text: text, Summary: summaryOf(text), TestCommand: testCommandOf(text)}
}

// ReplyTo returns the reply to the prompt that starts with m: what the agent
// wrote between it and the next marked prompt.
func ReplyTo(m Marker, messages []Message) Reply {
	var parts []string
	inTurn, matched := false, false
	for _, msg := range messages {
		switch {
		case msg.Type == HumanMessage && m.Starts(msg.Text):
			inTurn, matched, parts = true, true, nil
		case msg.Type == HumanMessage && len(FindMarkers(msg.Text)) > 0:
			inTurn = false // an unmarked row may be Cursor's own, in mid-turn
		case msg.Type == AssistantMessage && inTurn:
			parts = append(parts, msg.Text)
		}
	}
	reply := ParseReply(strings.Join(parts, "\n\n"))
	reply.Matched = matched
	return reply
}

func summaryOf(text string) string {
	labels := summaryLabel.FindAllStringIndex(text, -1)
	if labels != nil {
		text = text[labels[len(labels)-1][1]:]
	}
	if found := commandLabel.FindAllStringIndex(text, -1); found != nil {
		text = text[:found[len(found)-1][0]]
	}
	runes := []rune(strings.Trim(text, " \t\r\n#*_>-"))
	switch {
	case len(runes) <= maxSummaryRunes:
		return string(runes)
	case labels != nil:
		return string(runes[:maxSummaryRunes]) + "…"
	default: // with no heading, a reply sums up at its end
		return "…" + string(runes[len(runes)-maxSummaryRunes:])
	}
}

func testCommandOf(text string) string {
	if labels := commandLabel.FindAllStringIndex(text, -1); labels != nil {
		for line := range strings.Lines(text[labels[len(labels)-1][1]:]) {
			line = strings.TrimSpace(line)
			if line == "" || fenceLine.MatchString(line) {
				continue
			}
			if code := inlineCode.FindStringSubmatch(line); code != nil && line[0] == '`' {
				line = code[1]
			} else if code != nil && runnerLine.MatchString(code[1]) {
				line = code[1]
			}
			if noCommand.MatchString(line) {
				return ""
			}
			return tidyCommand(line)
		}
	}
	last := ""
	for line := range strings.Lines(text) {
		candidates := []string{line}
		for _, code := range inlineCode.FindAllStringSubmatch(line, -1) {
			candidates = append(candidates, code[1])
		}
		for _, c := range candidates {
			if c = tidyCommand(c); runnerLine.MatchString(c) && !prose.MatchString(c) {
				last = c
			}
		}
	}
	return last
}

func tidyCommand(line string) string {
	line = strings.TrimSpace(unbend.Replace(line))
	return strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line, "$ "), "> "))
}
