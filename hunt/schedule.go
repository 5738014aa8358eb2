package hunt

import (
	"cmp"
	"math"
	"slices"

	"peerscope/world"
)

// A scheduler draws one run's faults, and adds them to its recipe.
type scheduler struct {
	*recipe
	draw *Draw
	rand *world.Rand
	// kinds is a few of those allowed. With all of them on, some would hide what the others do.
	kinds Faults
	claim Claim
	// pace stretches the schedule for a slow network.
	pace        float64
	first, last int // the cycles between which the faults come
}

func (h *Hunt) newScheduler(rec *recipe, faultSeed int64) *scheduler {
	d, r := h.drawSettings(rec), world.NewRand(faultSeed, "faults")
	s := &scheduler{recipe: rec, draw: d, rand: r, claim: commonClaim(d.scenario), pace: 1 + d.Config.RoundTrip("")/3}
	share := pick(r, 0.15, 0.3, 0.3, 0.6, 1)
	for i := range faultNames {
		if r.Chance(share) {
			s.kinds |= 1 << i
		}
	}
	allowed := cmp.Or(h.options.Faults, s.claim.Safe)
	s.kinds &= allowed
	if s.kinds == 0 && r.Chance(0.8) {
		s.kinds = allowed
	}
	if r.Chance(0.3) { // safety must hold beyond the bound too
		s.claim.MostFailures = math.MaxInt
	}
	s.first = d.delay + s.cycles(1, 60)
	s.last = s.first + s.cycles(2, pick(r, 40, 40, 100, 100, 400))
	if d.Fixed("cycles") {
		s.last = h.base.Cycles
		s.first = min(s.first, s.last)
	}
	rec.calm = s.last + 1
	return s
}

func (s *scheduler) cycles(low, high int) int {
	return int(s.pace * float64(skewed(s.rand, low, high)))
}

// addRandomFaults adds those that are not aimed. They often come in quick succession, to strike during a repair.
func (s *scheduler) addRandomFaults() {
	at := s.first
	for range skewed(s.rand, 1, 16) {
		for range 8 { // tries to find one of a kind that is on
			added := s.add(at, s.anyFault())
			if added {
				break
			}
		}
		at += s.cycles(0, 4)
		if at > s.last || s.rand.Chance(0.5) {
			at = s.first + s.rand.IntN(s.last-s.first+1)
		}
	}
}

// add takes a fault if the run allows it, and reports whether it did. It may add the fault's end too.
func (s *scheduler) add(at int, e world.Event) bool {
	e.At = min(at, s.last)
	c := s.draw.Config
	if e.Do == "" || !kindOf(e, c).within(s.kinds) || e.Do == "set" && s.draw.Fixed(e.Key) {
		return false
	}
	faults := inOrder(append(slices.Clone(s.faults), e))
	if damageOf(faults, c).failures > s.claim.MostFailures {
		return false
	}
	s.faults = faults
	endAt := e.At + s.cycles(1, 40)
	if endAt <= s.last && s.rand.Chance(0.6) {
		s.add(endAt, ending(e))
	}
	return true
}

// ending returns the event that undoes a fault, or an empty one.
func ending(e world.Event) world.Event {
	switch {
	case e.Do == "kill" || e.Do == "leave" || e.Do == "ambush":
		return world.Event{Do: "recover", Peer: e.Peer, Fraction: math.Ceil(e.Fraction)}
	case e.Do == "set" && slices.Contains(faultLevels, e.Key) && e.Amount() > 0:
		return set(e.Key, 0)
	case needsHealing(e):
		return world.Event{Do: "heal"}
	}
	return world.Event{}
}

func (s *scheduler) anyFault() world.Event {
	r := s.rand
	e := world.Event{Do: pick(r, "kill", "kill", "kill", "leave", "leave", "replace", "attack", "join", "join", "ambush", "churn",
		"loss", "duplicates", "partition", "partition", "isolate", "mute", "deafen", "slow", "delay", "congestion", "pause", "pause", "drift", "own", "own")}
	switch e.Do {
	case "churn":
		return set("churn.rate", pick(r, 0.05, 0.2, 0.5))
	case "loss":
		return set("network.loss", pick(r, 0.02, 0.1, 0.3, 0.6, 1))
	case "duplicates":
		return set("network.duplicates", pick(r, 0.05, 0.3, 1))
	case "delay":
		return set("network.delay", pick(r, 0.05, 0.5, 1, 3))
	case "congestion":
		bytesPerCycle := pick(r, 600.0, 5000)
		return pick(r, set("network.message_limit", pick(r, 2.0, 10, 50)), set("network.bandwidth", bytesPerCycle/s.draw.Config.CycleTime.Clock().Seconds()))
	case "own":
		return pick(r, slices.Concat(s.draw.offered, []world.Event{{}})...)
	case "join", "attack":
		e.Fraction = pick(r, shareOfOne(s.draw.Config.Peers), between(r, 0.1, 1))
		return e
	}
	if r.Chance(0.3) || e.Do == "partition" && r.Chance(0.7) {
		e.Fraction = between(r, 0.1, 0.9)
	} else {
		e.Peer = new(r.IntN(s.draw.Config.Peers))
	}
	return s.withAmount(e)
}

func (s *scheduler) withAmount(e world.Event) world.Event {
	switch e.Do {
	case "pause":
		e.Value = float64(s.cycles(1, 40))
	case "slow":
		e.Value = pick(s.rand, 0.3, 1, 2.5, float64(s.cycles(2, 30)))
	case "drift":
		e.Value = s.claim.MostDrift * pick(s.rand, -1.0, 1, -0.5, 0.5)
	case "ambush":
		e.Value = skewed(s.rand, 0, 10)
	}
	return e
}

func set(key string, value float64) world.Event {
	return world.Event{Do: "set", Key: key, Value: value}
}

// shareOfOne is a short fraction that comes to one peer.
func shareOfOne(peers int) float64 { return twoDigits(1 / float64(peers)) }

func needsHealing(e world.Event) bool {
	return slices.Contains([]string{"partition", "isolate", "mute", "deafen", "slow", "drift", "ambush"}, e.Do)
}

func inOrder(events []world.Event) []world.Event {
	slices.SortStableFunc(events, func(a, b world.Event) int { return cmp.Compare(a.At, b.At) })
	return events
}
