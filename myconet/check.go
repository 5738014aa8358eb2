package myconet

import (
	"peerscope/world/node"
)

// Check demands what must hold even while messages are in flight: no cache or
// link names its owner, links are counted rightly and never outstay their
// deadlines, and biomass has one parent at most, a hypha of its type.
func (o *Overlay) Check() {
	for self, p := range o.nodes.DueForCheck {
		o.checkLinks(p)
		if err := p.cache.Check(self, o.nodes.Words(self)); err != nil {
			o.w.Violate("myconet", "%v", err)
		}
	}
}

func (o *Overlay) checkLinks(p *peer) {
	var count [classes]int32
	self, open := p.card.Peer, 0
	cycle, hadTurn := (o.w.Network().Clock(self) - 1).Cycle(), o.w.Network().Awake(self) >= 2*node.Cycle
	for i := range p.links {
		l := &p.links[i]
		count[l.class]++
		counts := l.class != asking && l.class != closing
		open += oneIf(counts)
		switch {
		case l.Peer == self || l.isOpen() && l.class != p.classOf(l.Link):
			o.w.Violate("myconet", "%v has filed its link to %v wrongly", self, l.Peer)
		case hadTurn && l.overdue(cycle-2) && !l.probed:
			o.w.Violate("myconet", "%v keeps its link to %v, which has long been silent", self, l.Peer)
		case p.card.Role() == Biomass && counts && (open > 1 || !sameHypha.has(l.class)):
			o.w.Violate("myconet", "biomass %v links to %v, which is not its one hypha", self, l.Peer)
		}
	}
	if count != p.count {
		o.w.Violate("myconet", "%v has miscounted its links", self)
	}
}
