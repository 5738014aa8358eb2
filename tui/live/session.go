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

	"peerscope/tui/fair"
	"peerscope/tui/wake"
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
	// Cores, if set, are shared with other sessions.
	Cores *fair.Cores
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

// A Session is one run, or one race, and all who watch it.
type Session struct {
	options Options
	wake    wake.Signal
	worker  *fair.Worker
	ctx     context.Context
	close   context.CancelFunc
	account *Account
	done    chan struct{}
	// pendingChanges counts the commands that will add to the history, until they are done.
	pendingChanges atomic.Int64

	mu         sync.Mutex
	frame      Frame
	timeline   timeline // as of the frame, for forks
	eventsDone int      // of the timeline, done by the frame's cycle
	cursor     cursor   // of the frame
	history    history
	saved      map[fingerprint]bool
	commands   []command
	viewers    []*Viewer
}

// A command is work for the session's goroutine.
type command struct {
	do   func(*runner)
	kind commandKind
}

// A commandKind says what a command must wait for.
type commandKind int

const (
	// waitsForJump needs the worlds at their target.
	waitsForJump commandKind = iota
	// interruptsJump waits only for the cycle under way.
	interruptsJump
	// endsJump does too, unless that cycle is very long.
	endsJump
	// interruptsCycle has no use for the cycle under way, which is given up.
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
	v.assessment, err = options.assess(v)
	if err != nil {
		return nil, err
	}
	woken := wake.New()
	account := options.Memory.openSession(options.Exempt, woken)
	if err := account.Reserve(v.declaredBytes); err != nil {
		account.Close()
		return nil, err
	}
	t := timeline{variants: v.variants, events: v.last.chain(), checkpoints: checkpoints, budgetBytes: options.RewindBytes}
	s := &Session{
		options: options, timeline: timeline{variants: v.variants}, history: history{versions: []version{v}}, saved: map[fingerprint]bool{},
		wake: woken, done: make(chan struct{}), account: account,
	}
	if options.Cores != nil {
		s.worker = options.Cores.NewWorker()
		s.worker.Hurry() // its user is waiting for the first frame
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

func (s *Session) enqueue(c command) error {
	return s.change(func(*Status) error { return s.enqueueLocked(c) })
}

func (s *Session) enqueueLocked(c command) error {
	if len(s.commands) >= mostCommands {
		return errBusy
	}
	s.commands = append(s.commands, c)
	s.worker.Hurry()
	return nil
}

// change edits the status under the lock, then wakes the runner and the viewers.
func (s *Session) change(edit func(*Status) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := edit(&s.frame.Status)
	s.wake.Send()
	s.notifyLocked()
	return err
}

func (s *Session) notifyLocked() {
	for _, v := range s.viewers {
		v.changed.Send()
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
