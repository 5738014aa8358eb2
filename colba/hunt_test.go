package colba_test

import (
	"testing"

	"peerscope/colba"
	"peerscope/hunt/hunttest"
	"peerscope/world"
	"peerscope/world/worldtest"
)

func init() { world.Register(hunttest.Bug("bug", colba.KeepMoving)) }

func TestAHuntCatchesInstancesThatNeverFinishMoving(t *testing.T) {
	hunttest.Catches(t, worldtest.Scenario(t, "workload.arrivals=none"), 500, "protocols=colba,bug")
}
