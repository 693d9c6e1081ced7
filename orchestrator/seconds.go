package orchestrator

import "time"

// Seconds is a length of time as the log holds it.
type Seconds float64

// century is as good as for ever, and short enough that two of them add up to a Duration.
const century Seconds = 100 * 365 * 24 * 60 * 60

// InSeconds converts a duration, to the millisecond.
func InSeconds(d time.Duration) Seconds { return Seconds(d.Milliseconds()) / 1000 }

// Duration converts back. It gives at most a hundred years, either way.
func (s Seconds) Duration() time.Duration {
	return time.Duration(float64(max(-century, min(s, century))) * float64(time.Second)).Round(time.Millisecond)
}
