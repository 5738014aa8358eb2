// Package screens lists the protocols' screens.
package screens

import (
	"peerscope/tui/screen"
	"peerscope/tui/screens/chains"
	"peerscope/tui/screens/clusters"
	"peerscope/tui/screens/ring"
	"peerscope/tui/screens/servers"
	"peerscope/tui/screens/tickets"
)

// All returns them in the order of their tabs, which follow the Overview.
func All() []screen.Screen {
	return []screen.Screen{clusters.Screen, ring.Screen, tickets.Screen, servers.Screen, chains.Screen}
}
