package hunt

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"peerscope/world"
	"peerscope/world/scenario"
)

// A recipe is what was drawn for one run. The shrinker changes recipes, not scenarios,
// so that whatever it tries still ends in calm and keeps to the protocols' claims.
type recipe struct {
	drawSeed  int64 // of the settings
	seed      int64 // of the world
	protocols []string
	wanted    map[string]any // the shrinker's values for drawn keys
	faults    []world.Event  // in order of time
	calm      int            // the first cycle without faults, at the earliest
}

func (rec *recipe) with(change func(rec *recipe)) *recipe {
	c := *rec
	c.protocols, c.wanted, c.faults = slices.Clone(rec.protocols), maps.Clone(rec.wanted), slices.Clone(rec.faults)
	change(&c)
	return &c
}

func (h *Hunt) drawSettings(rec *recipe) *Draw {
	s := h.base.Clone()
	s.Seed, s.Protocols = rec.seed, slices.Clone(rec.protocols)
	d := &Draw{Config: &s.Config, Rand: world.NewRand(rec.drawSeed, "settings"), base: h.base, scenario: s, fixed: h.fixed, wanted: rec.wanted}
	d.drawWorld()
	for _, protocol := range rec.protocols {
		if drawer, ok := s.Table(protocol).(Drawer); ok {
			d.Rand = world.NewRand(rec.drawSeed, protocol)
			drawer.Draw(d)
		}
	}
	return d
}

// A run is a recipe made into a scenario.
type run struct {
	scenario *world.Scenario
	choices  []choice
	damage
	// allowed is false if the faults go beyond what the hunt may draw.
	allowed bool
	// settled is the cycle after which the run may end, once nothing is awaited.
	settled         int
	demandsRecovery bool
}

func (h *Hunt) build(rec *recipe) run {
	d := h.drawSettings(rec)
	s := d.scenario
	faults, tally := slices.Clone(rec.faults), damage{peers: s.Peers}
	for i, e := range faults {
		tally.add(e, d.Config)
		if e.Peer != nil { // the shrinker may have left fewer peers
			faults[i].Peer = new(*e.Peer % tally.peers)
		}
	}
	s.Events = inOrder(append(s.Events, faults...))
	r, common := run{scenario: s, choices: d.choices, damage: damageOf(s.Events, d.Config)}, commonClaim(s)
	r.allowed = tally.kinds.within(h.options.Faults|common.Safe) && tally.drift <= common.MostDrift
	h.addRecovery(&r, addCalm(d, rec.calm))
	return r
}

// addCalm ends every fault at a cycle, or after the last. It returns the cycle by which all have worn off.
func addCalm(d *Draw, calm int) (quiet int) {
	s, lag := d.scenario, 0
	for _, e := range s.Events {
		calm = max(calm, e.At+1)
		switch e.Do {
		case "pause":
			quiet = max(quiet, e.At+int(math.Ceil(e.Length(d.Config))))
		case "slow":
			lag = max(lag, int(math.Ceil(e.Length(d.Config))))
		}
	}
	for _, e := range calmingEvents(d) {
		e.At = calm
		s.Events = append(s.Events, e)
	}
	return max(quiet, calm+lag)
}

// calmingEvents lists those that the run needs, so that a failure's file has none in vain.
func calmingEvents(d *Draw) (events []world.Event) {
	heal, levels := false, map[string]float64{}
	for _, e := range d.scenario.Events {
		heal = needsHealing(e) || heal && e.Do != "heal"
		if e.Do == "set" {
			levels[e.Key] = e.Amount()
		}
	}
	for _, e := range d.atCalm {
		_, changed := levels[e.Key]
		if e.Do != "set" || !d.Fixed(e.Key) && (changed || !d.has(e.Key, e.Value)) {
			events = append(events, e)
		}
	}
	if heal {
		events = append(events, world.Event{Do: "heal"})
	}
	for _, key := range faultLevels {
		if levels[key] > 0 {
			events = append(events, set(key, 0))
		}
	}
	return events
}

// addRecovery demands it of each protocol that claims to bear the run's faults.
func (h *Hunt) addRecovery(r *run, quiet int) {
	s := r.scenario
	slowest := s.Config // timeouts that were set under the longest delay may still be running
	for _, e := range s.Events {
		switch network := &slowest.Network; {
		case e.Do != "set":
		case e.Key == "network.delay" && e.Length(&slowest) > network.Delay.In(s.CycleTime):
			network.Delay = scenario.Cycles(e.Length(&slowest))
		case e.Key == "network.bandwidth" && e.Amount() > 0:
			network.Bandwidth = min(e.Amount(), cmp.Or(network.Bandwidth, e.Amount()))
		}
	}
	r.settled, s.Cycles = quiet, quiet
	for _, protocol := range s.Protocols {
		claim := claimOf(s, protocol, &slowest)
		at := quiet + claim.Settle
		r.settled, s.Cycles = max(r.settled, at), max(s.Cycles, at)
		bears := claim.Recovers != 0 && r.kinds.within(claim.Recovers) && r.failures <= claim.failuresAllowed()
		if bears && canCalm(&s.Config) && slices.Contains(h.recoverers, protocol) {
			patience := claim.Within + claim.Lasts - 1
			e := world.Event{At: at, Do: "expect-recovery", Key: protocol, Value: patience}
			if claim.Lasts > 1 {
				e.Min = new(float64(claim.Lasts))
			}
			s.Events = append(s.Events, e)
			s.Cycles, r.demandsRecovery = max(s.Cycles, at+patience), true
		}
	}
}

// canCalm reports whether the settings leave the network in peace once the events have ended.
func canCalm(c *world.Config) bool {
	return c.Network.Loss == 0 && c.Churn.Rate == 0 && c.Data.Churn.Len() == 0
}
