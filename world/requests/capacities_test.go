package requests

import (
	"testing"

	"peerscope/world/scenario"
)

func TestTheRatesOfTheLargestWorldAddUp(t *testing.T) {
	var total totalRate
	for range scenario.MaxPeers {
		total.add(scenario.MaxCapacity*parts - parts/2)
	}
	if want := (scenario.MaxCapacity - 0.5) * scenario.MaxPeers; total.value() != want {
		t.Errorf("the total is %v, want %v", total.value(), want)
	}
}
