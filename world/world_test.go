package world_test

import (
	"testing"

	"peerscope/world/worldtest"
)

func TestBareWorldConforms(t *testing.T) {
	for _, model := range []string{"periodic", "exponential", "pareto"} {
		worldtest.Conforms(t, worldtest.Scenario(t, "peers=60", "churn.rate=0.1", "churn.model="+model))
	}
}
