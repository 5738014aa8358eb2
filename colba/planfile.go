package colba

import (
	"fmt"
	"math"
	"time"

	"peerscope/colba/plan"
	"peerscope/internal/tomlfile"
	"peerscope/world"
	"peerscope/world/scenario"
)

func (s *Settings) plannedSystem(c *world.Config) (*plan.System, error) {
	if len(s.Chains) > 0 {
		return nil, world.Invalid("colba.chains", "cannot be given beside colba.plan")
	}
	system, err := (&plan.File{Services: s.Plan.Services, Chains: s.Plan.Chains}).System("colba.plan", false)
	if err != nil {
		return nil, err
	}
	if len(system.Chains) > MaxChains || len(system.Services) > maxServices {
		return nil, world.Invalid("colba.plan.chains", "the simulation takes %d chains and %d services; `peerscope plan` takes more", MaxChains, maxServices)
	}
	return system.InUnit(s.unit(c)), nil
}

// unit is a cycle in the unit of the chains' times.
func (s *Settings) unit(c *world.Config) float64 {
	if s.hasPlan() {
		return c.CycleTime.Clock().Seconds()
	}
	return 1
}

// OpenPlan makes a scenario play a plan file's system, with a peer for each instance.
func OpenPlan(s *world.Scenario, file *tomlfile.File) error {
	var entries plan.File
	if err := file.Decode(&entries); err != nil {
		return err
	}
	system, err := entries.System("", false)
	if err != nil {
		return file.Place(err)
	}
	s.Table("colba").(*Settings).Plan = Plan{entries.Services, entries.Chains}
	s.Peers, s.Types, s.Load = system.Instances(), 1, system.Utilization()
	s.CycleTime, s.Network = scenario.Clock(cycleFor(system)), scenario.New().Network
	s.Network.Delay = scenario.Duration{} // the file's gaps are its network
	if err := s.Validate(); err != nil {
		return fmt.Errorf("%s cannot be played live: %w", file.Name, err)
	}
	return nil
}

// cycleFor returns a round length in which the chains take some hundreds or
// thousands of steps, or more if a tenth of the loosest bound needs that.
func cycleFor(s *plan.System) time.Duration {
	seconds := 3000 / s.StepRate()
	for _, c := range s.Chains {
		seconds = max(seconds, min(c.Bound, 1e6/s.StepRate()))
	}
	return time.Duration(math.Round(1e9 * math.Pow(10, min(max(math.Floor(math.Log10(seconds)), -3), 4))))
}
