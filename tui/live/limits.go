package live

import (
	"cmp"
	"fmt"

	"peerscope/world"
	"peerscope/world/scenario"
)

// endless stands for the length of a live run, in which every event has its turn.
const endless = 1_000_000_000

// An assessment is what is known of a version before it runs.
type assessment struct {
	declaredBytes int // bytes
	notes         []string
}

// assess checks the whole of a version, later events included, so that it can be saved and opened again.
func (o Options) assess(v version) (assessment, error) {
	variants, err := o.validCopies(v.scenarios(endless)...)
	if err != nil {
		return assessment{}, err
	}
	if err := checkRaceFits(variants); err != nil {
		return assessment{}, err
	}
	var notes scenario.Notes
	for _, s := range variants {
		notes.Add(s)
	}
	return assessment{declaredBytes(variants), notes.List()}, nil
}

// validCopies returns checked copies of the scenarios.
func (o Options) validCopies(scenarios ...*world.Scenario) ([]*world.Scenario, error) {
	if len(scenarios) < 1 || len(scenarios) > MaxVariants {
		return nil, fmt.Errorf("a race has at most %d variants", MaxVariants)
	}
	var copies []*world.Scenario
	peers := 0
	for _, s := range scenarios {
		s = s.Clone()
		err := s.Validate()
		if err == nil && o.Admit != nil {
			err = o.Admit(s)
		}
		if err != nil && len(copies) > 0 {
			return nil, fmt.Errorf("in the rival %s: %w", s.Name, err)
		}
		if err != nil {
			return nil, err
		}
		copies, peers = append(copies, s), peers+mostPeers(s)
	}
	if peers > o.MaxPeers {
		return nil, fmt.Errorf("that makes %d peers, and the limit here is %d", peers, o.MaxPeers)
	}
	return copies, nil
}

// checkRaceFits holds all variants together to the memory that the first may take.
func checkRaceFits(variants []*world.Scenario) error {
	setting, _ := variants[0].Setting("memory_gb") // every scenario has it
	limit := cmp.Or(setting.Value().(float64)*1e9, scenario.MaxBytes)
	if bytes := float64(declaredBytes(variants)); len(variants) > 1 && bytes > limit {
		return fmt.Errorf("this race would take about %.0f GB of memory, and the limit is %.0f GB; memory_gb raises it", bytes/1e9, limit/1e9)
	}
	return nil
}

func mostPeers(s *world.Scenario) int {
	peers := s.Peers
	for _, e := range s.Events {
		if e.Do == "join" {
			peers += int(e.Fraction * float64(s.Peers))
		}
	}
	return peers
}
