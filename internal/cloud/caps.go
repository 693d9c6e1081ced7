package cloud

import (
	"fmt"
	"slices"
	"time"
)

const day = 24 * time.Hour

// Caps bound what is launched. 0 turns one off.
type Caps struct{ Active, PerDay, PerMinute int }

// The caps, by their names in config.yaml.
const (
	ActiveCap = "max_active"
	DayCap    = "max_per_day"
	MinuteCap = "max_per_minute"
)

// Allowance is how much of one cap is used.
type Allowance struct {
	Used int `json:"used"`
	Cap  int `json:"cap"` // 0 is none
	// FreeAt is when a cap on a stretch of time that is reached has room again.
	FreeAt time.Time `json:"freeAt,omitzero"`
}

// Reached reports whether there is no room.
func (a Allowance) Reached() bool { return a.Cap > 0 && a.Used >= a.Cap }

// Capacity is how all three caps stand.
type Capacity struct {
	Active Allowance `json:"active"`
	Day    Allowance `json:"day"`
	Minute Allowance `json:"minute"`
}

// CapError says that a cap is reached.
type CapError struct {
	Name string
	Allowance
}

func (e *CapError) Error() string {
	return fmt.Sprintf("%s, or raise cloud.%s in config.yaml", e.WithoutSetting(), e.Name)
}

// WithoutSetting is the error for somebody who cannot raise the cap.
func (e *CapError) WithoutSetting() string {
	wait := max(time.Second, time.Until(e.FreeAt).Round(time.Second))
	what := map[string]string{
		ActiveCap: "active cloud agents is reached: wait for one to end or cancel one",
		DayCap:    fmt.Sprintf("launches in 24 hours is reached: wait %s", wait),
		MinuteCap: fmt.Sprintf("requests to launch, cancel or retry in a minute is reached: wait %s", wait),
	}[e.Name]
	return fmt.Sprintf("the cap of %d %s", e.Cap, what)
}

// Err returns a [*CapError] for the cap that would keep a launch back longest, or nil.
func (c Capacity) Err() error {
	for _, e := range []CapError{{DayCap, c.Day}, {ActiveCap, c.Active}, {MinuteCap, c.Minute}} {
		if e.Reached() {
			return &e
		}
	}
	return nil
}

// Capacity goes by the ledger alone. [Service.Capacity] first asks Cursor about agents that nobody drives.
func (l *FileLedger) Capacity() (c Capacity, err error) {
	err = l.open(func(b *ledgerData) (bool, error) {
		c = b.capacity(l.caps)
		return false, nil
	})
	return c, err
}

func (b *ledgerData) capacity(caps Caps) Capacity { return caps.Count(b.Launches, b.Requests) }

// Count says how the caps stand after some launches and requests.
func (caps Caps) Count(launches []Launch, requests []time.Time) Capacity {
	active := Allowance{Cap: caps.Active}
	var launched []time.Time
	for _, launch := range launches {
		launched = append(launched, launch.At)
		if launch.Active() {
			active.Used++
		}
	}
	return Capacity{active, allowance(launched, day, caps.PerDay), allowance(requests, time.Minute, caps.PerMinute)}
}

func allowance(times []time.Time, within time.Duration, most int) Allowance {
	recent := slices.DeleteFunc(slices.Clone(times), func(at time.Time) bool { return time.Since(at) >= within })
	slices.SortFunc(recent, time.Time.Compare)
	a := Allowance{Used: len(recent), Cap: most}
	if a.Reached() {
		a.FreeAt = recent[len(recent)-most].Add(within)
	}
	return a
}

// Admit checks the caps and records a launch in one step, before Cursor is asked.
// A second try with the same agent id takes the place of the first.
func (l *FileLedger) Admit(launch Launch) error {
	return l.open(func(b *ledgerData) (bool, error) {
		b.Launches = slices.DeleteFunc(b.Launches, func(x Launch) bool { return x.AgentID == launch.AgentID })
		if err := b.capacity(l.caps).Err(); err != nil {
			return false, err
		}
		launch.At, launch.Status, launch.Held = time.Now().UTC(), Launching, l.isHeld(launch.AgentID)
		b.Launches, b.Requests = append(b.Launches, launch), append(b.Requests, launch.At)
		return true, nil
	})
}

// AdmitFollowUp comes before a follow-up to an agent that is held. It gives a [*CapError] if that has no place among the active ones.
func (l *FileLedger) AdmitFollowUp(agentID string) error {
	return l.open(func(b *ledgerData) (bool, error) { return true, b.reserve(agentID, l.caps) })
}

func (b *ledgerData) reserve(agentID string, caps Caps) error {
	i := b.index(agentID)
	if i < 0 {
		return nil
	}
	if active := b.capacity(caps).Active; active.Reached() && !b.Launches[i].Active() {
		return &CapError{ActiveCap, active}
	}
	b.Launches[i].Held = true
	return nil
}

// AdmitCancel counts a request to cancel, or gives a [*CapError]. One that is forced is never refused.
func (l *FileLedger) AdmitCancel(forced bool) error {
	return l.open(func(b *ledgerData) (bool, error) {
		if a := b.capacity(l.caps).Minute; a.Reached() && !forced {
			return false, &CapError{MinuteCap, a}
		}
		b.Requests = append(b.Requests, time.Now().UTC())
		return true, nil
	})
}
