// Package proctree starts a program so that it can be ended with all that it has started.
package proctree

import "time"

// graceTime is how long processes get to go.
const graceTime = 2 * time.Second
