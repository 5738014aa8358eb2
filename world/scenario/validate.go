package scenario

import (
	"cmp"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
)

// Validate checks every value and event, and puts the protocols' names and the
// events' values in their standard form. It allocates nothing by the population.
func (s *Scenario) Validate() error {
	if err := s.validateProtocols(); err != nil {
		return err
	}
	if err := s.recheckFields(); err != nil {
		return err
	}
	if err := cmp.Or(s.validateData(), s.Traffic.validate()); err != nil {
		return err
	}
	if err := cmp.Or(s.validateTables(), s.validateOnce()); err != nil {
		return err
	}
	if err := s.checkCost(float64(s.Peers)); err != nil {
		return Invalid("peers", "%w", err)
	}
	if err := s.validateEvents(); err != nil {
		return err
	}
	if len(s.Rivals) > 0 {
		if _, err := s.Variants(); err != nil {
			return err
		}
	}
	_, err := s.Scenes()
	return err
}

// recheckFields is needed because the fields are exported, so a program may have gone around Set.
func (s *Scenario) recheckFields() error {
	err := tomlfile.Recheck("", &s.Config)
	for _, name := range s.Protocols {
		err = cmp.Or(err, tomlfile.Recheck(name, s.tables[name]))
	}
	return err
}

func (s *Scenario) validateProtocols() error {
	known := protocolNames()
	for i, name := range s.Protocols {
		s.Protocols[i] = strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(known, s.Protocols[i]) {
			return Invalid("protocols", "%w", tomlfile.Unknown("protocol", name, known))
		}
	}
	if err := s.addLayers(); err != nil {
		return err
	}
	s.Protocols = slices.DeleteFunc(known, func(name string) bool { return !s.Runs(name) })
	return nil
}

func (s *Scenario) validateOnce() error {
	for _, name := range s.Protocols {
		if table, ok := s.tables[name].(OnceValidator); ok {
			if err := table.ValidateOnce(&s.Config); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Scenario) validateTables() error {
	if err := s.validateNetwork(); err != nil {
		return err
	}
	if s.Churn.Model == "pareto" && s.Churn.Shape < 1.1 {
		return Invalid("churn.shape", "%v is out of range for Pareto lifetimes (1.1 to 10)", s.Churn.Shape)
	}
	for _, name := range s.Protocols {
		if table, ok := s.tables[name].(Validator); ok {
			if err := table.Validate(&s.Config); err != nil {
				return err
			}
		}
	}
	return nil
}
