package vservers

import (
	"fmt"

	"peerscope/hunt"
	"peerscope/world"
)

// Draw implements hunt.Drawer. Short periods and quick transfers fit many of both into a short run.
func (*Settings) Draw(d *hunt.Draw) {
	d.Any("vservers.scheme")
	d.OneOf("vservers.beta", 0.9, 0, 0, 0.5)
	for _, rule := range []string{"split", "steer", "pull", "relative"} {
		d.Any("vservers." + rule)
		d.Offer(d.AnyChange("vservers." + rule))
	}
	d.OneOf("vservers.upper", 0.9, 0.8, 1.5)
	d.OneOf("vservers.lower", 0.8, 0.8, 0.3)
	d.OneOf("vservers.period", 20, 1, 3, 7)
	d.OneOf("vservers.probes", 16, 1, 4, 64)
	d.OneOf("vservers.bandwidth", 2, 0.2, 20, 1000)
	d.OneOf("vservers.servers", 12, 1, 2, 4)
	d.OneOf("vservers.objects", 100, 1, 10, 30)
	d.OneOf("vservers.lifetime", 3000, 300, 30)
	d.Offer(d.AnyChange("vservers.scheme"), world.Event{Do: "set", Key: "load", Value: float64(d.Rand.IntN(4)) / 2})
}

// Recovered implements world.Recoverer: no transfer goes to a peer that is gone,
// and no peer waits for what cannot come.
func (b *Balancer) Recovered() error {
	for _, t := range b.transfers {
		if sender := b.nodes.At(t.From); !t.ended && (sender == nil || sender.out.stage == resting || !b.w.Alive(t.To)) {
			return fmt.Errorf("the transfer from %v to %v has broken, but not ended", t.From, t.To)
		}
	}
	type timer struct {
		peer   world.Peer
		serial uint32
	}
	timers := map[timer]bool{}
	b.nodes.Pending(func(from, to world.Peer, m *message, _ []uint64) {
		if from == to {
			timers[timer{to, m.serial}] = true
		}
	})
	for self, p := range b.nodes.All {
		offers := p.isTryingReceivers() && p.out.stage == offering
		switch {
		case p.out.stage != resting && !timers[timer{self, p.out.serial}]:
			return fmt.Errorf("%v waits for ever in its transfer to %v", self, p.out.to)
		case p.in.until > b.w.Network().Clock(self) && !b.w.Alive(p.in.from):
			return fmt.Errorf("%v still waits for a transfer from %v, which is gone", self, p.in.from)
		case p.search != nil && !offers && !timers[timer{self, p.search.serial}],
			p.upkeep != nil && !timers[timer{self, p.upkeep.serial}]:
			return fmt.Errorf("%v waits for ever for the answers to its probes", self)
		}
	}
	return nil
}
