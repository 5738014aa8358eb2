package hunt

import (
	"context"
	"slices"

	"peerscope/world"
	"peerscope/world/node"
)

// aims returns how many aimed faults the run gets. Each costs a replay, so most get none.
func (s *scheduler) aims() int {
	if s.kinds == 0 || !s.rand.Chance(0.3) {
		return 0
	}
	return skewed(s.rand, 1, 3)
}

// window returns a few cycles in which to look for a message, most often just after a fault.
func (s *scheduler) window() (from, to int) {
	from = s.first
	if len(s.faults) > 0 && s.rand.Chance(0.8) {
		from = min(s.last, pick(s.rand, s.faults...).At+s.cycles(0, 8))
	}
	return from, min(s.last, from+int(2*s.pace))
}

// watch returns the messages between peers that arrive in some cycles of a run, unless it fails by then.
func (h *Hunt) watch(ctx context.Context, r run, from, to int) ([]node.Record, verdict, error) {
	var seen []node.Record
	wanted := func(m *node.Record) bool {
		return m.Fate == node.Delivered && m.From != world.None && m.To != world.None
	}
	v, err := h.play(ctx, r.scenario, func(w *world.World) bool {
		if w.Cycle()+1 == from {
			w.Network().Trace(wanted, func(m *node.Record) { seen = append(seen, *m) })
		}
		return w.Cycle() >= to
	})
	if v.violation != nil {
		return nil, v, err
	}
	return seen, v, err
}

// aimAt strikes at one end of one of the messages. Every kind of message is as
// likely, so the rare exchanges get their share.
func (s *scheduler) aimAt(seen []node.Record) {
	var kinds []string
	for _, m := range seen {
		if !slices.Contains(kinds, m.Kind) {
			kinds = append(kinds, m.Kind)
		}
	}
	if len(kinds) == 0 {
		return
	}
	kind := pick(s.rand, kinds...)
	m := pick(s.rand, slices.DeleteFunc(seen, func(m node.Record) bool { return m.Kind != kind })...)
	at, added := m.Arrived.Cycle(), false
	if s.rand.Chance(0.5) {
		added = s.add(at, world.Event{Do: "ambush", Key: kind}.On(m.To))
	}
	for try := 0; try < 4 && !added; try++ {
		e := s.withAmount(world.Event{Do: pick(s.rand, "kill", "leave", "pause", "isolate", "mute", "deafen", "slow")})
		added = s.add(at+s.rand.IntN(2), e.On(pick(s.rand, m.From, m.To)))
	}
}
