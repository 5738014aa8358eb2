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
	return []screen.Screen{
		// 2 Clusters
		clusters.Screen,

		// 3 Ring
		ring.Screen,

		// 4 Tickets
		tickets.Screen,

		// 5 Servers
		servers.Screen,

		// 6 Chains
		chains.Screen,
	}
}
