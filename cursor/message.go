package cursor

// MessageType says which fields of a [Message] apply.
type MessageType string

// The kinds of message in a chat.
const (
	HumanMessage     MessageType = "human"
	AssistantMessage MessageType = "assistant"
	ToolMessage      MessageType = "tool"
	ThoughtMessage   MessageType = "thought"
	PlanMessage      MessageType = "plan"
	TodoListMessage  MessageType = "todo_list"
	CommandMessage   MessageType = "run_command"
	LoadingMessage   MessageType = "loading"
)

// Message is one element of a chat.
type Message struct {
	Type      MessageType `json:"type"`
	ID        string      `json:"id"`
	FlatIndex int         `json:"flatIndex"`

	// Human, assistant and loading. HTML, like DescriptionHTML, is the page's own: sanitise it before it is shown.
	Text       string      `json:"text,omitempty"`
	Mentions   []Mention   `json:"mentions,omitempty"`
	Quoted     *Quote      `json:"quoted,omitempty"`
	HTML       string      `json:"html,omitempty"`
	CodeBlocks []CodeBlock `json:"codeBlocks,omitempty"`

	// Tool and command.
	ToolCallID  string     `json:"toolCallId,omitempty"`
	Status      string     `json:"status,omitempty"`
	Action      string     `json:"action,omitempty"`
	Details     string     `json:"details,omitempty"`
	Filename    string     `json:"filename,omitempty"`
	Additions   int        `json:"additions,omitempty"`
	Deletions   int        `json:"deletions,omitempty"`
	SummaryText string     `json:"summaryText,omitempty"`
	Blocked     string     `json:"blocked,omitempty"`
	DiffBlock   *CodeBlock `json:"diffBlock,omitempty"`
	Description string     `json:"description,omitempty"`
	Candidates  string     `json:"candidates,omitempty"`
	Command     string     `json:"command,omitempty"`
	Actions     []Action   `json:"actions,omitempty"`

	// Thought.
	Duration    string `json:"duration,omitempty"`
	Detail      string `json:"detail,omitempty"`
	ThoughtKind string `json:"thoughtKind,omitempty"`

	// Plan and todo list.
	Label           string `json:"label,omitempty"`
	Title           string `json:"title,omitempty"`
	DescriptionHTML string `json:"descriptionHtml,omitempty"`
	Todos           []Todo `json:"todos,omitempty"`
	TodosCompleted  int    `json:"todosCompleted,omitempty"`
	TodosTotal      int    `json:"todosTotal,omitempty"`
	TodosMoreCount  int    `json:"todosMoreCount,omitempty"`
	Model           string `json:"model,omitempty"`
}

// Mention is an @ reference in a prompt.
type Mention struct {
	Name        string `json:"name"`
	MentionType string `json:"mentionType"`
}

// Quote is the text that a prompt quotes.
type Quote struct {
	Text string `json:"text"`
}

// CodeBlock is code or a diff in a reply.
type CodeBlock struct {
	BlockKind string     `json:"blockKind"` // code or diff
	Filename  string     `json:"filename,omitempty"`
	Language  string     `json:"language,omitempty"`
	Code      string     `json:"code"`
	DiffLines []DiffLine `json:"diffLines,omitempty"`
}

// DiffLine is one line of a diff.
type DiffLine struct {
	Kind string `json:"kind"` // add, rem, ctx, meta or hunk
	Text string `json:"text"`
}

// Todo is one item of a plan or a todo list.
type Todo struct {
	Text   string `json:"text"`
	Status string `json:"status"` // pending, in_progress or completed
}
