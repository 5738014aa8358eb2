package balancers

import (
	"fmt"
	"slices"

	"peerscope/world/node"
)

// Recovered says what still keeps a peer from balancing, or is nil: it waits with no
// timer to end the wait, or counts on a peer that is gone.
func (l *Layer) Recovered() error {
	if l.env.scheme == off {
		return nil
	}
	type timer struct {
		peer node.Peer
		kind kind
	}
	timers := map[timer]bool{}
	l.nodes.Pending(func(from, to node.Peer, m *message, _ []uint64) {
		if from == to {
			timers[timer{to, m.kind}] = true
		}
	})
	for self, p := range l.nodes.All {
		stuck := p.resting && !timers[timer{self, stealDue}] ||
			len(p.choices) > 0 && !timers[timer{self, probesDue}] ||
			p.askedAt != 0 && !timers[timer{self, hubDue}] ||
			p.star != nil && p.star.dealing && !timers[timer{self, dealDue}]
		if stuck {
			return fmt.Errorf("%v waits for ever", self)
		}
		if err := l.checkKnown(self, p); err != nil {
			return err
		}
	}
	return nil
}

// checkKnown demands that a peer has a hub if it needs one, and knows only the living.
func (l *Layer) checkKnown(self node.Peer, p *peer) error {
	var known []node.Peer
	if l.env.scheme.hasHubs() {
		if !p.hasHub() {
			return fmt.Errorf("%v has no hub", self)
		}
		known = append(known, p.hub)
	}
	if p.star != nil {
		for _, m := range slices.Concat(p.star.members, p.star.partners) {
			known = append(known, m.peer)
		}
	}
	for _, e := range p.entries {
		if e.weight > 0 && l.env.scheme.gossips() {
			known = append(known, e.peer)
		}
	}
	for _, other := range known {
		if !l.w.Alive(other) {
			return fmt.Errorf("%v still counts on %v, which is gone", self, other)
		}
	}
	return nil
}
