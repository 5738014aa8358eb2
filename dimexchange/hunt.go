package dimexchange

import (
	"fmt"

	"peerscope/flat"
	"peerscope/hunt"
	"peerscope/world"
)

// Draw implements hunt.Drawer.
func (*Settings) Draw(d *hunt.Draw) {
	d.Any("dimexchange.scheme")
	d.Any("dimexchange.on_change")
	d.Any("dimexchange.star_trades")
	d.Any("dimexchange.nearby")
	d.OneOf("dimexchange.star_size", 100, 2, 4, 16)
	d.OneOf("dimexchange.start", 1, 1, 1, 20)
	flat.Draw(d, "dimexchange")
	d.Offer(d.AnyChange("dimexchange.scheme"), world.Event{Do: "set", Key: "load", Value: float64(d.Rand.IntN(4)) / 2})
	d.Offer(d.AnyChange("dimexchange.link_swap"))
	if d.Config.Workload.Arrivals != "none" {
		d.AtCalm(world.Event{Do: "set", Key: "load", Value: 0})
	}
}

// Claim implements hunt.Claimer. A backlog may have to be worked off first.
func (*Settings) Claim(c *world.Config) hunt.Claim {
	claim := flat.Claim(c, "dimexchange")
	claim.Within *= 4
	return claim
}

// Recovered implements world.Recoverer: its own overlay, if it keeps one, is in one piece, the
// scheme's nodes are ready for work and, once no more requests arrive, they all come to rest in a queue.
func (b *Balancer) Recovered() error {
	if moving := b.w.Requests().Moving(); moving > 0 && b.w.Requests().Load() == 0 {
		return fmt.Errorf("%d requests are still passed from peer to peer", moving)
	}
	if err := b.otherSchemes.Recovered(); err != nil {
		return err
	}
	if b.w.Overlay().Protocol() != "dimexchange" {
		return nil
	}
	return b.w.WholeOverlay("dimexchange", false)
}
