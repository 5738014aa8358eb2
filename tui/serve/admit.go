package serve

import (
	"errors"
	"fmt"

	"peerscope/tui/live"
	"peerscope/world"
)

// rewindBytes is ample for the presets. A larger world steps back more slowly.
const rewindBytes = 8 << 20

// privateWorld returns the limits of one visitor's own world or fork.
func (s *Server) privateWorld() live.Options {
	return live.Options{
		Paused: s.config.Paused, MaxPeers: s.config.Limits.Peers, MaxSpeed: s.config.Limits.Speed,
		RewindBytes: rewindBytes, FrameRate: 20, Throttle: s.cpu.throttle(), Admit: s.ceilings.admit,
	}
}

func refuseFiles(s *world.Scenario) error {
	if s.Traffic.File != "" {
		return errors.New("a visitor cannot name a file")
	}
	return nil
}

// ceilings bound the settings that, like peers, multiply a world's memory or a cycle's time.
type ceilings map[string]float64

// newCeilings leaves room for whatever the host chose to serve.
func newCeilings(served *world.Scenario) ceilings {
	c := ceilings{
		"types": 100,
	}
	for _, setting := range served.AllSettings() {
		if most, bounded := c[setting.Key]; bounded {
			c[setting.Key] = max(most, number(setting))
		}
	}
	return c
}

func (c ceilings) admit(s *world.Scenario) error {
	for _, setting := range s.Settings() {
		if most, bounded := c[setting.Key]; bounded && number(setting) > most {
			return fmt.Errorf("the limit of %s here is %g", setting.Key, most)
		}
	}
	return refuseFiles(s)
}

func number(s world.Setting) float64 {
	if whole, ok := s.Value().(int64); ok {
		return float64(whole)
	}
	v, _ := s.Value().(float64)
	return v
}
