package flat

import (
	"testing"

	"peerscope/hunt/hunttest"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() {
	world.Register(Spec, hunttest.Bug("flatbug", func(g *graph) {
		for _, p := range g.nodes.All {
			p.root.age = 0 // so no root is ever forgotten, or asks for a contact
		}
	}))
}

func TestAHuntCatchesAnOverlayThatStaysSplit(t *testing.T) {
	hunttest.Catches(t, worldtest.Scenario(t, "workload.arrivals=none"), 200, "protocols=flat,flatbug")
}
