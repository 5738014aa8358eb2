package flat

import (
	"peerscope/hunt"
	"peerscope/world"
)

// Draw draws the overlay's two settings, which are in the table of a protocol.
func Draw(d *hunt.Draw, protocol string) {
	d.OneOf(protocol+".degree", 4, 2, 2, 3, 8, 64)
	d.OneOf(protocol+".link_swap", true, true, false)
}

// Claim is what the overlay bears in a protocol. It allows for a root to be forgotten, and for its successor to wait.
func Claim(c *world.Config, protocol string) hunt.Claim {
	return hunt.Claim{Safe: hunt.AllFaults, Recovers: hunt.AllFaults, Within: int(10 * rootRounds * (1 + c.RoundTrip(protocol)))}
}

// Draw implements hunt.Drawer.
func (*Settings) Draw(d *hunt.Draw) { Draw(d, "flat") }

// Claim implements hunt.Claimer.
func (*Settings) Claim(c *world.Config) hunt.Claim { return Claim(c, "flat") }

// Recovered implements world.Recoverer. Swaps promise one overlay, but not one cluster for each type.
func (g *graph) Recovered() error { return g.w.WholeOverlay("flat", false) }
