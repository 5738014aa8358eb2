package balancers

import (
	"cmp"
	"slices"

	"peerscope/world"
	"peerscope/world/node"
)

// appointDispatchers is all that is central about the central scheme, which
// otherwise follows our rule. Each type has one hub, however large it is. All
// know at once and for free who that is and who has died, so there is nothing
// to find, to repair or to spill. Reports and requests still pay their delays.
func (l *Layer) appointDispatchers() {
	e, w := l.env, l.w
	e.dispatchers = world.Extend(e.dispatchers, w.Config().Types)
	for peerType, dispatcher := range e.dispatchers {
		members := w.Members(peerType)
		if len(members) == 0 {
			continue
		}
		fastest := slices.MaxFunc(members, func(a, b node.Peer) int { return cmp.Compare(w.Rate(a), w.Rate(b)) })
		if !w.Alive(dispatcher) || w.Rate(fastest) > w.Rate(dispatcher) {
			e.dispatchers[peerType] = l.mostCentral(members, w.Rate(fastest))
			for _, p := range members {
				l.nodes.Post(p, 0, message{kind: begin})
			}
		} else if s := l.nodes.At(dispatcher).star; s != nil {
			s.members = slices.DeleteFunc(s.members, func(m member) bool { return !w.Alive(m.peer) })
		}
	}
}

// mostCentral returns the member with the given rate that is nearest to the others.
// It tries a sample of candidates on a sample of members.
func (l *Layer) mostCentral(members []node.Peer, rate float64) (best node.Peer) {
	const sample = 64
	least, tried := node.Never, 0
	for _, p := range members {
		if l.w.Rate(p) != rate || tried == sample {
			continue
		}
		tried++
		total := node.Time(0)
		for _, other := range members[:min(len(members), sample)] {
			total += l.w.Network().Delay(l.protocol, other, p, nil)
		}
		if total < least {
			best, least = p, total
		}
	}
	return best
}
