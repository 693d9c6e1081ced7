package link

import "github.com/autocursor/autocursor/cursor"

// keeper is a channel with something to remember for a resumed run, such as its conversation's id.
type keeper interface {
	// KeepIn names the run's folder, which may not exist yet. What the channel
	// finds there is its own, from before the run was resumed.
	KeepIn(dir string)
}

// EnterRun gives the channels the folder of the run that starts or resumes now,
// for screenshots and small files of their own. One that opens later gets it then.
func (l *Link) EnterRun(dir string) {
	l.runDir = dir
	for _, k := range l.keepers {
		k.KeepIn(dir)
	}
	if l.screen != nil {
		l.screen.SavePicturesIn(dir)
	}
}

// admit takes what an opener has returned.
func (l *Link) admit(channel cursor.Channel, err error) (cursor.Channel, error) {
	if k, ok := channel.(keeper); ok && err == nil {
		if l.keepers = append(l.keepers, k); l.runDir != "" {
			k.KeepIn(l.runDir)
		}
	}
	return channel, err
}
