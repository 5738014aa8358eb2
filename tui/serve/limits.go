package serve

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"peerscope/tui/live"
	"peerscope/world"
)

const (
	// rewindBytes is the most for one visitor's checkpoints. A full server gives each less.
	rewindBytes  = 64 << 20
	longestCycle = 500 * time.Millisecond
	undoSteps    = 200
	// screenBytes is what a visit takes apart from its world and its saved runs, at the largest window.
	screenBytes = 3 << 19
)

// newMemory lets each visitor's copy of the served world grow to twice what it declares.
func newMemory(c Config) *live.Memory {
	usual := screenBytes + mostSavedBytes
	if c.Presenters == "" {
		usual = max(usual, 2*int(c.Scenario.Cost().Bytes))
	}
	return live.NewMemory(c.Limits.Megabytes<<20, usual)
}

// privateWorld returns the limits of one visitor's own world or fork.
func (s *Server) privateWorld() live.Options {
	return live.Options{
		Paused: s.config.Paused, MaxPeers: s.config.Limits.Peers, MaxSpeed: s.config.Limits.Speed,
		RewindBytes: rewindBytes, UndoSteps: undoSteps, FrameRate: 20, Cores: s.cores, Memory: s.memory, Admit: s.checkCost,
	}
}

// checkCost refuses very long cycles: one that cannot be interrupted would go on after its visitor has left.
func (s *Server) checkCost(scenario *world.Scenario) error {
	most := max(time.Duration(s.config.Scenario.Cost().Nanoseconds), longestCycle)
	if needed := scenario.Cost().Nanoseconds; needed > float64(most) {
		return fmt.Errorf("a cycle would take about %.2g s, and the limit here is %.2g s", needed/1e9, most.Seconds())
	}
	return refuseFiles(scenario)
}

func refuseFiles(s *world.Scenario) error {
	for _, setting := range s.Settings() {
		if strings.HasSuffix(setting.Key, ".file") && setting.Value() != "" {
			return errors.New("a visitor cannot name a file")
		}
	}
	return nil
}
