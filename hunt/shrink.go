package hunt

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"peerscope/internal/parallel"
	"peerscope/world"
)

const (
	// shrinkNanoseconds bounds the shrinker's work. It is spent by declared costs, not by the clock, so the result repeats.
	shrinkNanoseconds = 12e9
	// reseeds is how many worlds get a chance to fail after a change that reshuffles everything.
	reseeds = 24
	// A failure that still has more than fewPeers is sought again with fewPeers, in up to redraws new runs.
	fewPeers, redraws = 8, 1000
)

type shrinker struct {
	*Hunt
	ctx   context.Context
	best  outcome
	spent float64 // in declared nanoseconds
	rand  *world.Rand
	gains int // how often best has been replaced
}

// Shrink returns a failure like the given one, with as few peers, events and
// cycles as it can find. If the context ends, it returns the smallest so far.
// A hang is returned as it is, since each try would leave a core spinning.
func (h *Hunt) Shrink(ctx context.Context, f *Failure) *Failure {
	if f.Violation.Protocol == hung {
		return f
	}
	s := &shrinker{Hunt: h, ctx: ctx, rand: world.NewRand(f.recipe.drawSeed, "shrink")}
	s.best = outcome{h.build(f.recipe), verdict{f.Violation.Cycle, &f.Violation}, f.recipe}
	s.keepChoices()
	// Other seeds are costly, so they come in only when nothing else helps.
	for seeds, redrawn := 0, false; seeds <= 4*reseeds; {
		before := s.gains
		s.dropProtocols()
		s.dropFaults(seeds / 2)
		s.plainerSettings(seeds)
		if seeds == reseeds && !redrawn {
			s.redrawAmongFew()
			redrawn = true
		}
		s.plainerFaults()
		s.moveEarlier()
		if s.gains == before {
			seeds = max(reseeds, 4*seeds)
		}
	}
	return s.restoreDefaults(h.failure(f.Run, s.best))
}

// keepChoices holds every setting where it is while another one changes.
func (s *shrinker) keepChoices() {
	s.best.recipe = s.best.recipe.with(func(rec *recipe) {
		rec.wanted = map[string]any{}
		for _, c := range s.best.choices {
			rec.wanted[c.key] = c.value
		}
		rec.faults = slices.DeleteFunc(rec.faults, func(e world.Event) bool { return e.At > s.best.violation.Cycle })
	})
}

// success is an error only so that parallel.Each stops at the first.
type success struct {
	outcome
	index int
}

func (success) Error() string { return "it still fails" }

// try takes the first candidate that fails as the best does.
func (s *shrinker) try(candidates ...*recipe) bool {
	if s.spent > shrinkNanoseconds {
		return false
	}
	costs := make([]float64, len(candidates))
	err := parallel.Each(s.ctx, len(candidates), func(i int) error {
		r := s.build(candidates[i])
		if !r.allowed {
			return nil
		}
		v, err := s.play(s.ctx, r.scenario, r.over)
		if err != nil {
			return nil // not a valid scenario
		}
		costs[i] = costOf(r.scenario, v)
		if sameClass(v.violation, s.best.violation) {
			return success{outcome{r, v, candidates[i]}, i}
		}
		return nil
	})
	found, ok := errors.AsType[success](err)
	if ok {
		s.best, s.gains, costs = found.outcome, s.gains+1, costs[:found.index+1]
		s.keepChoices()
	}
	for _, cost := range costs {
		s.spent += cost
	}
	return ok
}

func costOf(s *world.Scenario, v verdict) float64 {
	const building, emptyCycle = 500e3, 5e3
	if v.hangs() {
		return math.Inf(1)
	}
	return building + float64(v.cycles)*(emptyCycle+s.Cost().Nanoseconds)
}

// tryChange tries a change as it is, and then in so many other worlds.
func (s *shrinker) tryChange(seeds int, change func(rec *recipe)) bool {
	candidates := []*recipe{s.best.recipe.with(change)}
	for range seeds {
		candidates = append(candidates, candidates[0].with(func(rec *recipe) { rec.seed = int64(s.rand.IntN(1000)) }))
	}
	return s.try(candidates...)
}

func (s *shrinker) dropProtocols() {
	for _, name := range s.best.recipe.protocols {
		if name != s.best.violation.Protocol && !slices.Contains(s.fixed, "protocols") {
			s.tryChange(0, func(rec *recipe) {
				rec.protocols = slices.DeleteFunc(rec.protocols, func(p string) bool { return p == name })
			})
		}
	}
}

// dropFaults tries without all of them, then without halves, quarters and so on.
func (s *shrinker) dropFaults(seeds int) {
	for size := len(s.best.recipe.faults); size > 0; size /= 2 {
		for from := 0; from+size <= len(s.best.recipe.faults); {
			dropped := s.tryChange(seeds, func(rec *recipe) { rec.faults = slices.Delete(rec.faults, from, from+size) })
			if !dropped {
				from += size
			}
		}
	}
}

// plainerSettings spends other seeds on the number of peers alone.
func (s *shrinker) plainerSettings(seeds int) {
	for _, key := range slices.Sorted(maps.Keys(s.best.recipe.wanted)) {
		i := slices.IndexFunc(s.best.choices, func(c choice) bool { return c.key == key })
		if i < 0 {
			continue
		}
		others := seeds / reseeds
		if key == "peers" {
			others = max(seeds, 4)
		}
		for _, value := range s.best.choices[i].plainer {
			taken := s.tryChange(others, func(rec *recipe) { rec.wanted[key] = value })
			if taken {
				break
			}
		}
	}
}

// redrawAmongFew keeps the settings and the kinds of fault, but draws the faults again.
// Their peers and times may be what makes a failure need a large world.
func (s *shrinker) redrawAmongFew() {
	few := s.best.recipe.with(func(rec *recipe) { rec.faults, rec.wanted["peers"] = nil, fewPeers })
	if s.spent > shrinkNanoseconds || s.drawSettings(few).Config.Peers >= s.best.scenario.Peers {
		return
	}
	candidates := make([]*recipe, redraws)
	for i := range candidates {
		candidates[i] = few.with(func(rec *recipe) { rec.seed = int64(s.rand.IntN(1000)) })
		faults := s.newScheduler(candidates[i], int64(s.rand.Uint64()>>1))
		faults.kinds = s.best.kinds
		faults.addRandomFaults()
	}
	s.try(candidates...)
}

func (s *shrinker) plainerFaults() {
	for i := 0; i < len(s.best.recipe.faults); i++ {
		var candidates []*recipe
		for _, e := range plainer(s.best.recipe.faults[i], s.best.scenario.Peers) {
			candidates = append(candidates, s.best.recipe.with(func(rec *recipe) { rec.faults[i] = e }))
		}
		s.try(candidates...)
	}
}

// plainer lists events that do less than one, or are easier to follow.
func plainer(e world.Event, peers int) []world.Event {
	var events []world.Event
	add := func(change func(e *world.Event)) {
		events = append(events, e)
		change(&events[len(events)-1])
	}
	if e.Do == "ambush" || e.Do == "replace" || e.Do == "attack" {
		add(func(e *world.Event) { e.Do, e.Key, e.Value = "kill", "", nil })
	}
	if e.Fraction > 0 && e.Protocol() == "" && e.Do != "join" && e.Do != "attack" {
		for slot := range min(peers, 16) {
			add(func(e *world.Event) { e.Fraction, e.Peer = 0, &slot })
		}
	}
	if half := twoDigits(e.Fraction / 2); half*float64(peers) >= 0.5 {
		add(func(e *world.Event) { e.Fraction = half })
	}
	if half := int(e.Amount() / 2); half >= 1 && (e.Do == "pause" || e.Do == "slow") {
		add(func(e *world.Event) { e.Value = half })
	}
	return events
}

// moveEarlier closes the gap before each fault, and before the calm, as far as it can.
func (s *shrinker) moveEarlier() {
	for i := 0; i <= len(s.best.recipe.faults); i++ {
		rec, from := s.best.recipe, 1
		to := min(rec.calm, s.best.violation.Cycle)
		if i > 0 {
			from = rec.faults[i-1].At
		}
		if i < len(rec.faults) {
			to = rec.faults[i].At
		} else if to < rec.calm {
			return // it fails before the calm
		}
		var candidates []*recipe
		for gap := 0; gap < to-from; gap += 1 + gap/2 {
			candidates = append(candidates, rec.with(func(rec *recipe) {
				for j := i; j < len(rec.faults); j++ {
					rec.faults[j].At -= to - from - gap
				}
				rec.calm -= to - from - gap
			}))
		}
		s.try(candidates...)
	}
}

// restoreDefaults resets the settings that play no part, so that the file holds only what matters.
func (s *shrinker) restoreDefaults(f *Failure) *Failure {
	defaults := world.NewScenario()
	for _, setting := range f.Scenario.Settings() {
		if slices.Contains(s.fixed, setting.Key) || defaults.Agrees(setting) || len(f.Scenario.Idle(setting.Key)) == 0 {
			continue
		}
		usual, _ := defaults.Setting(setting.Key) // every scenario has the same keys
		tidier := f.Scenario.Clone()
		if err := tidier.Set(setting.Key, usual.Value()); err != nil {
			continue
		}
		v, err := s.play(s.ctx, tidier, func(w *world.World) bool { return w.Cycle() >= tidier.Cycles })
		if err == nil && v.violation != nil && *v.violation == f.Violation {
			f.Scenario = tidier
		}
	}
	return f
}
