// Package live runs a simulation in real time, away from the UI's goroutine.
//
// A [Session] owns its worlds and touches them only on its own goroutine. Any
// number of [Viewer]s watch it: each names the probes that it wants and reads
// the latest [Frame]. No method waits for a cycle, and a viewer that stops
// reading holds up nobody. Every change is kept in a history, from which
// any earlier run can be replayed. The package reads and writes no file.
package live

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"peerscope/world"
	"peerscope/world/scenario"
)

// MaxVariants is the most worlds in a race.
const MaxVariants = 1 + scenario.MaxRivals

// Unlimited is the speed of a session that never waits between cycles.
const Unlimited = 1 << 30

// Slowest is the least speed.
const Slowest = 0.02

const (
	defaultSpeed       = 10
	defaultFrameRate   = 30
	defaultRewindBytes = 256 << 20
	mostCommands       = 1024
	defaultUndoSteps   = 10_000
	mostUserEvents     = 10_000
)

// Options limit a session. The zero value suits one user on their own machine.
type Options struct {
	Paused bool
	// MaxPeers bounds the peers of all variants together.
	MaxPeers int
	// MaxSpeed bounds the cycles a second while running.
	MaxSpeed int
	// Throttle, if set, is told of each piece of work, jumps included, and says
	// how long the session must rest after it. It is called on the session's goroutine.
	Throttle func(worked time.Duration) (rest time.Duration)
	// RewindBytes bounds the checkpoints. With fewer, going back takes longer.
	RewindBytes int
	// UndoSteps bounds the history of changes.
	UndoSteps int
	// FrameRate bounds the frames a second while running.
	FrameRate int
	// Memory, if set, is shared with other sessions. An Exempt session counts towards it, but is never refused or stopped.
	Memory *Memory
	Exempt bool
	// Admit, if set, may refuse a scenario, which has the users' changes as events.
	Admit func(*world.Scenario) error
}

// An Alarm pauses a run.
type Alarm struct {
	OnViolation bool
	// Metric, if set, pauses the run when its value crosses Level in either direction.
	Metric string
	Level  float64
}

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
	// Presentation is what was last given to Present.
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

// A Vitals is what a header says of a world.
type Vitals struct {
	Peers             int
	Load, Churn, Loss float64
	// Traffic is the share of Load that arrives now, which a daily curve may lower.
	Traffic     float64
	Partitioned bool
}

// A Session is one run, or one race, and all who watch it.
type Session struct {
	options Options
	wake    chan struct{}
	ctx     context.Context
	close   context.CancelFunc
	account *Account
	done    chan struct{}
	// pendingChanges counts the orders that will add to the history, until they are done.
	pendingChanges atomic.Int64

	mu         sync.Mutex
	frame      Frame
	timeline   timeline // as of the frame, for forks
	eventsDone int      // of past, done by the frame's cycle
	cursor     cursor   // of the frame
	history    history
	saved      map[fingerprint]bool
	commands   []command
	viewers    []*Viewer
}

// An command is work for the session's goroutine.
type command struct {
	do   func(*runner)
	kind commandKind
}

type commandKind int

const (
	// waitsForJump waits for a jump to end. The others do not.
	waitsForJump commandKind = iota
	interruptsJump
	endsJump
	// interruptsCycle does not even wait for the cycle under way.
	interruptsCycle
)

// Start checks a scenario and begins to build and run it, with its rivals. Close ends the session.
func Start(s *world.Scenario, options Options) (*Session, error) {
	variants, err := s.Variants()
	if err == nil {
		err = variants[0].Validate() // which also puts it in its standard form
	}
	if err != nil {
		return nil, err
	}
	return launch(version{variants: variants}, nil, options)
}

func launch(v version, checkpoints []checkpoint, options Options) (*Session, error) {
	options = options.withDefaults()
	var err error
	if v.assessment, err = options.assess(v); err != nil {
		return nil, err
	}
	wake := make(chan struct{}, 1)
	account := options.Memory.openSession(options.Exempt, wake)
	if err := account.Reserve(v.declaredBytes); err != nil {
		account.Close()
		return nil, err
	}
	t := timeline{variants: v.variants, events: v.last.chain(), checkpoints: checkpoints, budgetBytes: options.RewindBytes}
	s := &Session{
		options: options, timeline: timeline{variants: v.variants}, history: history{versions: []version{v}}, saved: map[fingerprint]bool{},
		wake: wake, done: make(chan struct{}), account: account,
	}
	s.ctx, s.close = context.WithCancel(context.Background())
	s.frame.Status = Status{
		Running: !options.Paused, Vitals: make([]Vitals, len(v.variants)), Speed: float64(min(defaultSpeed, options.MaxSpeed)),
		Variants: v.variants, Settings: v.variants[0], Alarm: Alarm{OnViolation: true},
	}
	s.MarkSaved(v.scenario(0))
	r := &runner{session: s, timeline: t, furthest: v.furthest}
	r.declared = v.declaredBytes
	r.announce("", nil, v.notes)
	r.setTarget(v.at)
	go r.run()
	return s, nil
}

func (o Options) withDefaults() Options {
	o.MaxPeers = cmp.Or(o.MaxPeers, world.MaxPeers)
	o.MaxSpeed = cmp.Or(o.MaxSpeed, Unlimited)
	o.RewindBytes = cmp.Or(o.RewindBytes, defaultRewindBytes)
	o.UndoSteps = cmp.Or(o.UndoSteps, defaultUndoSteps)
	o.FrameRate = cmp.Or(o.FrameRate, defaultFrameRate)
	return o
}

// Close ends the session, and the cycle under way. It does not wait for that.
func (s *Session) Close() { s.close() }

// Done is closed when the session's goroutine has ended.
func (s *Session) Done() <-chan struct{} { return s.done }

var errBusy = errors.New("the simulation is still busy with earlier keys")

func (s *Session) enqueue(o command) error {
	return s.change(func(*Status) error { return s.enqueueLocked(o) })
}

func (s *Session) enqueueLocked(o command) error {
	if len(s.commands) >= mostCommands {
		return errBusy
	}
	s.commands = append(s.commands, o)
	return nil
}

// change edits the status under the lock, then wakes the runner and the viewers.
func (s *Session) change(edit func(*Status) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := edit(&s.frame.Status)
	signal(s.wake)
	s.notifyLocked()
	return err
}

func (s *Session) notifyLocked() {
	for _, v := range s.viewers {
		signal(v.changed)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// requests returns what the viewers want captured, perhaps with repeats.
func (s *Session) requests(standby bool) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var all []Request
	for _, v := range s.viewers {
		all = append(all, v.shown...)
		if standby {
			all = append(all, v.standby...)
		}
	}
	return slices.Clip(all)
}
