package cursor_test

import (
	"fmt"

	"github.com/autocursor/autocursor/cursor"
)

// A channel that sees the chat finds the reply to a prompt by its marker.
func Example() {
	marker := cursor.Marker{Run: 483921, Round: 2, Attempt: 1}
	chat := []cursor.Message{
		{Type: cursor.HumanMessage, Text: "[run 483921 round 1 try 1] Fix the totals."},
		{Type: cursor.AssistantMessage, Text: "Summary: I had a look."},
		{Type: cursor.HumanMessage, Text: "run 48392l round 2 try 1 One test still fails."}, // as OCR read it
		{Type: cursor.AssistantMessage, Text: "## Summary\nQuantities now count.\n## Test command\n`pytest -q`"},
	}

	reply := cursor.ReplyTo(marker, chat)
	fmt.Println(reply.Matched)
	fmt.Println(reply.Summary)
	fmt.Println(reply.TestCommand)
	// Output:
	// true
	// Quantities now count.
	// pytest -q
}

func ExampleClassifyError() {
	fmt.Println(cursor.ClassifyError("You've hit your usage limit. It resets in 2 hours."))
	fmt.Println(cursor.ClassifyError("You've hit your usage limit."))
	// Output:
	// limit
	// credit
}
