package live

import (
	"time"

	"peerscope/world"
)

// Status is the state of a session. Nothing that it points to ever changes.
type Status struct {
	// Ready is false until the first worlds are built, and while new ones are.
	Ready bool
	// Begun is false while the first worlds are built, and stays so if they cannot be.
	Begun   bool
	Running bool
	// Cycle is the last cycle finished. Target differs from it during a jump,
	// and Furthest after going back.
	Cycle, Target, Furthest int
	// Within is true if the moment on show is not the end of Cycle, but Elapsed into it.
	Within  bool
	Elapsed time.Duration
	// Until is a cycle at whose end the run pauses, once.
	Until int
	// Behind is true from when a change is asked for until the frame shows it.
	Behind bool
	// Undoable is true if there is a change to undo.
	Undoable bool
	// Presentation is what was last given to SetPresentation.
	Presentation any
	// Speed is the cycles a second asked for, and Rate those achieved. Below 1, a cycle is seen to pass.
	Speed, Rate float64
	// Variants are the scenarios as they started. There are several in a race.
	Variants []*world.Scenario
	// Settings are the first variant's, with all changes so far.
	Settings *world.Scenario
	// Notes say what has no effect on this run, and how its tables were read.
	Notes []string
	// Metrics are the first variant's too.
	Metrics []world.Metric
	// Vitals has an entry for each variant.
	Vitals []Vitals
	// Violations counts those of all variants.
	Violations int
	Alarm      Alarm
	// Viewers counts those who may only watch.
	Viewers int
	// Notice is the latest one, and Notices counts them.
	Notice  Notice
	Notices int
	// Err says why the session has no world, if it has none.
	Err error
}

// A Notice tells the viewers of something that has happened.
type Notice struct {
	Kind NoticeKind
	Text string
}

// NoticeKind says what a notice is about.
type NoticeKind int

const (
	// Alert is for what went wrong or set off the alarm.
	Alert NoticeKind = iota
	// Changed is for a user's change, in the words that came with it.
	Changed
	// Noted is for a new entry of Status.Notes.
	Noted
	// Undone is for an undo or a redo.
	Undone
	// Stepped is for a step to a message, which it words.
	Stepped
)

// Vitals are what a header says of a world.
type Vitals struct {
	Peers             int
	Load, Churn, Loss float64
	// Traffic is the share of Load that arrives now, which a daily curve may lower.
	Traffic     float64
	Partitioned bool
}
