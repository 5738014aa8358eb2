package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"peerscope/internal/parallel"
	"peerscope/world"
	"peerscope/world/scenario"
)

// MaxRuns is the longest hunt.
const MaxRuns = 1_000_000_000

// Options say how to hunt.
type Options struct {
	// Runs counts those of all shards.
	Runs int
	// Shard, from 1 to Shards, takes every Shards'th run. Leave both 0 for all runs.
	Shard, Shards int
	// Fixed lists the keys that keep the scenario's values. With "cycles", the
	// faults last that long. With "events", the scenario's happen in every run.
	Fixed []string
	// Faults, unless it is 0, holds the kinds to draw in place of those that the protocols claim to bear.
	Faults Faults
}

// Hunt is a search over one scenario's protocols. Run n depends only on the
// scenario, the options and n, so no result depends on the number of cores.
type Hunt struct {
	base       *world.Scenario
	options    Options
	fixed      []string
	recoverers []string
	notes      []string
}

// New checks that runs can be drawn from a scenario. It keeps no reference to it.
func New(base *world.Scenario, o Options) (*Hunt, error) {
	o.Shard, o.Shards = cmp.Or(o.Shard, 1), cmp.Or(o.Shards, 1)
	switch {
	case o.Runs < 1 || o.Runs > MaxRuns:
		return nil, fmt.Errorf("runs: %d is out of range (1 to %d)", o.Runs, MaxRuns)
	case o.Shard < 1 || o.Shard > o.Shards:
		return nil, fmt.Errorf("there is no shard %d of %d", o.Shard, o.Shards)
	}
	h := &Hunt{base: base.Clone(), options: o, fixed: slices.Clone(o.Fixed)}
	h.clearBase()
	if err := h.base.Validate(); err != nil {
		return nil, err
	}
	return h, h.inspect()
}

// clearBase leaves out the scenario's own faults, and fixes what its data decides.
func (h *Hunt) clearBase() {
	s := h.base
	s.Rivals, s.Steps = nil, nil
	if !slices.Contains(h.fixed, "events") && len(s.Events) > 0 {
		s.Events, h.notes = nil, append(h.notes, "the hunt draws its own events, in place of the scenario's")
	}
	if !slices.Contains(h.fixed, "churn.file") && s.Data.Churn.Len() > 0 {
		s.Data.Churn, h.notes = scenario.ChurnTrace{}, append(h.notes, "the hunt draws its own churn, in place of the scenario's trace")
	}
	if s.Data.Population.Len()+s.Data.Overlay.Len()+s.Data.Churn.Len() > 0 {
		h.fixed = append(h.fixed, "peers", "types")
	}
}

// inspect builds one world, to learn which protocols define their recovery.
func (h *Hunt) inspect() error {
	var w *world.World
	_, err := h.firstValid(0, func(t *trial) error {
		return parallel.Protect(func() (err error) {
			w, err = world.New(h.drawSettings(t).scenario)
			return err
		})
	})
	if err != nil {
		return err
	}
	s := w.Settings()
	for _, protocol := range s.Protocols {
		if _, defines := w.Protocol(protocol).(world.Recoverer); defines {
			h.recoverers = append(h.recoverers, protocol)
		} else {
			h.notes = append(h.notes, protocol+" does not define its recovery, so only its invariants are checked")
		}
	}
	if !calms(&s.Config) {
		h.notes = append(h.notes, "recovery is not demanded, because the network never calms with a fixed network.loss or churn")
	}
	if beyond := h.options.Faults &^ commonClaim(s).Safe; beyond != 0 {
		h.notes = append(h.notes, "the protocols do not claim to bear "+strings.Join(beyond.Names(), ", "))
	}
	h.noteIdleKeys()
	return nil
}

// noteIdleKeys names the fixed keys that have no effect in any of the first runs.
func (h *Hunt) noteIdleKeys() {
	const sample = 100
	keys, idle := slices.Clone(h.options.Fixed), world.Idle{}
	for number := 0; number < sample && len(keys) > 0; number++ {
		_, _ = h.firstValid(number, func(t *trial) error { // which inspect has shown to succeed
			h.newStorm(t, h.drawSettings(t)).blow()
			s := h.build(t).scenario
			if err := s.Validate(); err != nil {
				return err
			}
			idle = s.Idle(keys...)
			return nil
		})
		keys = slices.DeleteFunc(keys, func(key string) bool { return idle[key] == "" })
	}
	for _, key := range keys {
		h.notes = append(h.notes, key+" has no effect, because "+idle[key])
	}
}

// Notes lists what a user should know before trusting a hunt that finds nothing.
func (h *Hunt) Notes() []string { return h.notes }

// mostRedraws is how often a run is drawn anew before its settings count as impossible.
const mostRedraws = 200

// firstValid draws a run's settings until try accepts them.
func (h *Hunt) firstValid(number int, try func(t *trial) error) (*trial, error) {
	r := world.NewRand(h.base.Seed, fmt.Sprint("hunt ", number))
	var err error
	for range mostRedraws {
		t := &trial{drawSeed: int64(r.Uint64() >> 1), seed: int64(r.IntN(1_000_000)), protocols: h.base.Protocols}
		if err = try(t); err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return t, err
		}
	}
	return nil, fmt.Errorf("no drawn settings fit those that are fixed: %w", err)
}

// Report is what a search did, up to its first failure.
type Report struct {
	Runs, Cycles int
	// Recoveries counts the runs in which recovery was demanded.
	Recoveries int
	// Faults counts, by the name of a kind, the runs that had it, and RecoveriesAfter those of them that demanded recovery.
	Faults, RecoveriesAfter map[string]int
	// Varied lists the keys that were drawn.
	Varied []string
	// Failure is nil if nothing was found.
	Failure *Failure
}

// Failure is a run that broke a protocol.
type Failure struct {
	// Run is its number, from 1, among those of all shards.
	Run int
	// Scenario ends in the cycle of the violation. A panic counts as one of the protocol "panic".
	Scenario  *world.Scenario
	Violation world.Violation

	trial *trial
}

type outcome struct {
	run
	verdict
	trial *trial
}

// ballastBytes are allocated and never touched. Small worlds leave so little alive that the collector would run all the time.
const ballastBytes = 16 << 20

var errFound = errors.New("found")

// Search plays the runs on all cores, and stops at the first that fails. If the
// context ends first, the report holds those that were finished.
func (h *Hunt) Search(ctx context.Context) (Report, error) {
	o, report := h.options, Report{Faults: map[string]int{}, RecoveriesAfter: map[string]int{}}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	number := func(i int) int { return o.Shard + i*o.Shards }
	err := parallel.InOrder(ctx, (o.Runs-o.Shard+o.Shards)/o.Shards,
		func(i int) (outcome, error) { return h.attempt(ctx, number(i)) },
		func(i int, result outcome) {
			if report.Failure != nil {
				return
			}
			if report.add(result); result.violation != nil {
				report.Failure = h.failure(number(i), result)
				stop(errFound)
			}
		})
	if report.Failure != nil {
		err = nil
	}
	slices.Sort(report.Varied)
	return report, err
}

func (h *Hunt) attempt(ctx context.Context, number int) (result outcome, err error) {
	result.trial, err = h.firstValid(number, func(t *trial) (err error) {
		s := h.newStorm(t, h.drawSettings(t))
		if s.blow(); s.kinds != 0 && s.rand.Chance(0.3) {
			for range skewed(s.rand, 1, 3) {
				s.aim(ctx, h)
			}
		}
		result.run = h.build(t)
		result.verdict, err = result.play(ctx)
		return err
	})
	return result, err
}

func (r *Report) add(o outcome) {
	r.Runs++
	r.Cycles += o.cycles
	if o.demands {
		r.Recoveries++
	}
	for _, name := range o.kinds.Names() {
		r.Faults[name]++
		if o.demands {
			r.RecoveriesAfter[name]++
		}
	}
	for _, c := range o.choices {
		if len(c.plainer) > 0 && !slices.Contains(r.Varied, c.key) {
			r.Varied = append(r.Varied, c.key)
		}
	}
}

// failure leaves out what comes after the violation, and what is expected of other protocols.
func (h *Hunt) failure(number int, o outcome) *Failure {
	s, v := o.scenario.Clone(), *o.violation
	s.Cycles = max(1, v.Cycle)
	s.Events = inOrder(slices.DeleteFunc(s.Events, func(e world.Event) bool {
		missed := cmp.Or(e.Key, v.Protocol) == v.Protocol && strings.HasPrefix(v.Text, unrecovered)
		return e.At > s.Cycles || e.Do == "expect-recovery" && !missed
	}))
	s.Name = h.base.Name + "-failure"
	s.About = fmt.Sprintf("Found by a hunt. In cycle %d, %s: %s.", v.Cycle, v.Protocol, v.Text)
	return &Failure{number, s, v, o.trial}
}
