package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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
	hangTick   time.Duration // tests shorten it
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
	h := &Hunt{base: base.Clone(), options: o, fixed: slices.Clone(o.Fixed), hangTick: hangTick}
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

// inspect builds one world, to learn which protocols define their recovery, and writes the notes.
func (h *Hunt) inspect() error {
	var w *world.World
	err := h.firstValid(0, func(rec *recipe) error {
		return parallel.Protect(func() (err error) {
			w, err = world.New(h.drawSettings(rec).scenario)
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
	if len(h.recoverers) > 0 && len(h.recoverers) < len(s.Protocols) {
		h.notes = append(h.notes, "recovery is demanded only of "+strings.Join(h.recoverers, ", "))
	}
	if !canCalm(&s.Config) {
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
		_ = h.firstValid(number, func(rec *recipe) error { // which inspect has shown to succeed
			h.newScheduler(rec, rec.drawSeed).addRandomFaults()
			s := h.build(rec).scenario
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

// maxRedraws is how often a run is drawn anew before its settings count as impossible.
const maxRedraws = 200

// firstValid draws a run's settings until try accepts them.
func (h *Hunt) firstValid(number int, try func(rec *recipe) error) error {
	r := world.NewRand(h.base.Seed, fmt.Sprint("hunt ", number))
	var err error
	for range maxRedraws {
		rec := &recipe{drawSeed: int64(r.Uint64() >> 1), seed: int64(r.IntN(1_000_000)), protocols: h.base.Protocols}
		err = try(rec)
		if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
	return fmt.Errorf("no drawn settings fit those that are fixed: %w", err)
}
