package presets

import (
	"peerscope/world"
)

// The built-in protocols, in the order in which they step: myconet,
// dimexchange, chord, tickets, vservers, colba.
func init() {
	world.Register()
}
