package vision

import "github.com/autocursor/autocursor/regions"

// Icon is what the composer's round button shows.
type Icon string

// The icons.
const (
	NoIcon     Icon = ""
	Microphone Icon = "microphone"
	Arrow      Icon = "arrow"
	StopSquare Icon = "stop"
)

// Glance is what the pixels say without any text being read.
type Glance struct {
	// Composer is empty if none was found.
	Composer regions.Rect `json:"composer,omitzero"`
	// Text is the composer's editable part: a safe place to click.
	Text regions.Rect `json:"text,omitzero"`
	// Button is the round button, and Icon what it shows.
	Button regions.Rect `json:"button,omitzero"`
	Icon   Icon         `json:"icon,omitempty"`
	// AtTop means that the composer is at the top of an empty chat.
	AtTop bool `json:"atTop,omitempty"`
	// Transcript is the messages: the chat less its tab strip and composer.
	Transcript regions.Rect `json:"transcript,omitzero"`
	// Filled is the filled, coloured buttons above the composer: a possible approval.
	Filled []regions.Rect `json:"filled,omitempty"`
	// Blank means that the picture is all of one colour.
	Blank bool `json:"blank,omitempty"`
}

// Look takes a glance at a frame. Given Regions.Chat it takes a few milliseconds.
func Look(f Frame) Glance { return Glance{} }
