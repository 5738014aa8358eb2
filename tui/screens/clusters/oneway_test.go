package clusters

import (
	"testing"

	"peerscope/world"
	"peerscope/world/worldtest"
)

func TestOneWayLinksAreThinnedExceptTheInspectedPeers(t *testing.T) {
	w := worldtest.Run(t, worldtest.Scenario(t, "protocols=newscast", "peers=60", "types=1", "cycles=10"))
	s := capture(w, query{maxPeers: 100, zoomed: true, slot: 7}, nil)
	from := map[world.Peer]int{}
	for _, k := range s.links {
		from[s.nodes[k.a].peer]++
	}
	if len(from) != 60 || from[w.PeerAt(7)] != 20 || from[w.PeerAt(8)] != thinnedLinks || !s.thinned {
		t.Errorf("the links drawn from each peer are %v", from)
	}
}
