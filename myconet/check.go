package myconet

import (
	"slices"

	"peerscope/world"
)

// checkPeriod spreads the checks, so that each peer is examined every few cycles.
const checkPeriod = 16

// Check demands that every open link is held at both ends with the true role,
// that biomass knows only hyphae of its type and has one at most, and that no
// cache holds its owner.
func (o *Overlay) Check() {
	slots, part := o.w.Slots(), o.w.Cycle()%checkPeriod
	for slot := slots * part / checkPeriod; slot < slots*(part+1)/checkPeriod; slot++ {
		p := o.w.PeerAt(slot)
		if p == world.None {
			continue
		}
		o.checkLinks(p)
		if slices.ContainsFunc(o.gossip.cache(p), func(e entry) bool { return e.peer() == p }) {
			o.w.Violate("myconet", "%v is in its own cache", p)
		}
	}
}

func (o *Overlay) checkLinks(p world.Peer) {
	self, open := o.w.Card(p), 0
	for _, l := range o.w.Links(p) {
		if o.w.Open(l) {
			open++
			if !slices.Contains(o.w.Links(l.Peer), self) {
				o.w.Violate("myconet", "%v links to %v, which does not know it as it is", p, l.Peer)
			}
		}
		if self.Role() == Biomass && (open > 1 || l.Type != self.Type || l.Role() == Biomass) {
			o.w.Violate("myconet", "biomass %v links to %v, which is not its one hypha", p, l.Peer)
		}
	}
}
