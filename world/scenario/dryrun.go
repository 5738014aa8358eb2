package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
)

// scratchCopy returns a copy of the settings alone, on which set events can be tried.
func (s *Scenario) scratchCopy() *Scenario {
	settings := *s
	settings.Events, settings.Rivals, settings.Steps, settings.Origins = nil, nil, nil, nil
	return settings.Clone()
}

// eventOrder returns the events' indices in the order in which they happen.
func (s *Scenario) eventOrder() []int {
	order := make([]int, len(s.Events))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.Events[a].At, s.Events[b].At) })
	return order
}

// joiners returns how many peers an event adds.
func (s *Scenario) joiners(e Event) float64 {
	if e.Do != "join" {
		return 0
	}
	return math.Round(e.Fraction * float64(s.Peers))
}

func (s *Scenario) validateEvents() error {
	if i, err := s.tryEvents(float64(s.Peers)); err != nil {
		return &SettingError{Path: tomlfile.Join("events", i), Cause: fmt.Errorf("event %d: %w", i+1, err)}
	}
	return nil
}

// CheckEvent puts an event in its standard form, or says why adding it would
// make the scenario invalid. The receiver holds the settings after the past events.
func (s *Scenario) CheckEvent(e *Event, past, coming []Event) error {
	mostPeers := float64(s.Peers)
	for _, earlier := range past {
		mostPeers += s.joiners(earlier)
	}
	trial := *s
	trial.Events = append(slices.Clone(coming), *e)
	i, err := trial.tryEvents(mostPeers)
	if err != nil && i < len(coming) {
		return fmt.Errorf("that would break the event at cycle %d (%s): %w", coming[i].At, coming[i], err)
	}
	*e = trial.Events[len(coming)]
	return err
}

// tryEvents tries the events in order, and returns the index of the first that fails.
func (s *Scenario) tryEvents(mostPeers float64) (int, error) {
	if len(s.Events) == 0 {
		return 0, nil
	}
	scratch := s.scratchCopy()
	for _, i := range s.eventOrder() {
		e := &s.Events[i]
		if err := scratch.tryEvent(e); err != nil {
			return i, err
		}
		mostPeers += s.joiners(*e)
		if mostPeers > MaxPeers {
			return i, fmt.Errorf("the joins could bring more than %d peers", MaxPeers)
		}
		if e.Do == "join" || e.Do == "set" {
			if err := scratch.checkCost(mostPeers); err != nil {
				return i, err
			}
		}
		for _, peer := range [...]*int{e.Peer, e.From} {
			if peer != nil && float64(*peer) >= mostPeers {
				return i, fmt.Errorf("there is no peer %d; peers are numbered from 0 to %.0f", *peer, mostPeers-1)
			}
		}
	}
	return 0, nil
}

// tryEvent checks an event and puts it in its standard form. A set event changes the settings.
func (s *Scenario) tryEvent(e *Event) error {
	if err := tomlfile.Recheck("", e); err != nil {
		return err
	}
	e.Do = strings.ToLower(strings.TrimSpace(e.Do))
	action, protocol, err := findAction(e.Do)
	// A file holds no settings of a protocol that does not run, so they must not decide whether it opens.
	if err == nil && action.Check != nil && (protocol == "" || s.Runs(protocol)) {
		err = action.Check(s, *e)
	}
	switch {
	case err != nil:
		return err
	case e.Do != "expect" && e.Do != "expect-recovery" && e.Bounds() != "":
		return fmt.Errorf("%s takes no min or max; expect does", e.Do)
	case e.From != nil && e.Do != "drop" && e.Do != "hold":
		return fmt.Errorf("%s takes no from; drop and hold do", e.Do)
	case e.Do == "set":
		return s.trySet(e)
	}
	// Results carry the scenario as JSON, which has no NaN.
	if _, err := json.Marshal(e.Value); err != nil {
		return fmt.Errorf("value must be finite, not %s", tomlfile.Show(e.Value))
	}
	return nil
}

func (s *Scenario) trySet(e *Event) error {
	setting, err := s.Setting(e.Key)
	if err != nil {
		return err
	}
	if !setting.Live {
		return fmt.Errorf("%s cannot change during a run", setting.Key)
	}
	if err := setting.Assign(e.Value); err != nil {
		return err
	}
	e.Key, e.Value = setting.Key, setting.Value()
	return s.validateTables()
}
