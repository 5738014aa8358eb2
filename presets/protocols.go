package presets

import (
	"peerscope/chord"
	"peerscope/colba"
	"peerscope/dimexchange"
	"peerscope/flat"
	"peerscope/myconet"
	"peerscope/newscast"
	"peerscope/tickets"
	"peerscope/vservers"
	"peerscope/world"
)

// This is the one list of the built-in protocols. They are in the order in which they step.
func init() {
	world.Register(myconet.Spec)
	world.Register(flat.Spec)
	world.Register(dimexchange.Spec)
	world.Register(chord.Spec)
	world.Register(tickets.Spec)
	world.Register(vservers.Spec)
	world.Register(colba.Spec)
	world.Register(newscast.Spec)
}
