package presets

import (
	"peerscope/colba"
	"peerscope/colba/plan"
	"peerscope/internal/tomlfile"
	"peerscope/world"
	"peerscope/world/scenario"
)

// openPlan returns a scenario that plays a plan file. For any other file it
// returns the reason why that is no scenario.
func openPlan(path string, data []byte, noScenario error) (*world.Scenario, error) {
	file, err := tomlfile.Parse(path, data)
	if err != nil || !plan.IsFile(file) {
		return nil, noScenario
	}
	s, err := Get("colba-surge")
	if err != nil {
		return nil, err
	}
	s.Name = scenario.NameOf(path)
	s.About, s.Events = "Your services under priorities, COLBA and shared queues, on the same requests.", nil
	if err := colba.OpenPlan(s, file); err != nil {
		return nil, err
	}
	s.AsPreset()
	return s, nil
}
