package remote

import (
	"context"
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/autocursor/autocursor/internal/tasks/cloudagents"
	"github.com/autocursor/autocursor/internal/text/markup"
)

// planAsMarkdown spells out the front matter of a plan's file, which holds its overview and its to-dos.
func planAsMarkdown(file string) string {
	rest, opened := strings.CutPrefix(file, "---\n")
	front, body, closed := strings.Cut(rest+"\n", "\n---\n")
	var plan struct {
		Overview string
		Todos    []struct{ Content, Status string }
	}
	if !opened || !closed || yaml.Unmarshal([]byte(front), &plan) != nil {
		return file
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n%s\n\n", plan.Overview, strings.TrimSpace(body))
	if len(plan.Todos) > 0 {
		text.WriteString("## To-dos\n\n")
	}
	for _, todo := range plan.Todos {
		mark := " "
		if todo.Status == "completed" {
			mark = "x"
		}
		fmt.Fprintf(&text, "- [%s] %s\n", mark, strings.Join(strings.Fields(todo.Content), " "))
	}
	return strings.TrimSpace(text.String())
}

// AgentPage is a cloud agent, with the Markdown of its reply and of its reviewers formatted.
type AgentPage struct {
	cloudagents.Detail
	ReplyHTML string `json:"replyHtml,omitempty"`
	// ReviewsHTML and CommentsHTML hold each body by its id.
	ReviewsHTML  map[int64]string `json:"reviewsHtml,omitempty"`
	CommentsHTML map[int64]string `json:"commentsHtml,omitempty"`
}

// Page returns one agent.
func (c *Cloud) Page(ctx context.Context, id string, mask func(string) string) (AgentPage, error) {
	detail, err := c.Show(ctx, id)
	return PageOf(detail, mask), err
}

// PageOf masks before it formats, since markup could split a key into parts that no mask would know.
func PageOf(detail cloudagents.Detail, mask func(string) string) AgentPage {
	format := func(text string) string { return string(markup.Markdown(mask(text))) }
	page := AgentPage{detail, format(detail.Reply), map[int64]string{}, map[int64]string{}}
	if pull := detail.Pull; pull != nil {
		for _, review := range pull.Reviews {
			page.ReviewsHTML[review.ID] = format(review.Body)
		}
		for _, comment := range pull.Comments {
			page.CommentsHTML[comment.ID] = format(comment.Body)
		}
	}
	return page
}
