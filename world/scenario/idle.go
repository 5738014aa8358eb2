package scenario

import (
	"fmt"
	"slices"
	"strings"
)

// Idler is for a settings struct with keys that matter only under other
// settings. A user who sets one that is idle for a whole run gets a note.
//
// A protocol may also mark the world's keys that it does not use. Such a key is
// idle if every running protocol marks it, and the requests do not use it either.
type Idler interface {
	// Idle is asked at the start and after each set event, so it must be quick.
	Idle(c *Config, idle Idle)
}

// Groups of the world's keys, for a protocol that uses none of a group.
var (
	TypeKeys     = []string{"types", "population.typing"}
	CapacityKeys = []string{"population.capacity", "population.max_capacity", "population.exponent", "data.population"}
	LoadKeys     = []string{"load", "traffic.day", "traffic.rates", "traffic.period"}
	NetworkKeys  = []string{"network.delay", "network.spread", "network.jitter", "network.bandwidth", "network.message_limit", "network.loss", "network.duplicates", "network.extra", "data.network"}
)

// BecauseOfLog is the reason for marking LoadKeys as idle when a log gives the requests.
const BecauseOfLog = "the log gives the requests"

// Idle holds, for each key that has no effect, the reason.
type Idle map[string]string

// If marks full keys as idle when the condition holds. The reason completes
// "KEY has no effect, because".
func (idle Idle) If(condition bool, because string, keys ...string) {
	if !condition {
		return
	}
	for _, key := range keys {
		if idle[key] == "" {
			idle[key] = because
		}
	}
}

// idleNow lists the keys that have no effect under the present settings. Kinds
// holds the kinds of event that the run has.
func (s *Scenario) idleNow(kinds map[string]bool, untimed bool) Idle {
	idle := Idle{}
	s.idleInPopulation(idle)
	s.idleInWorkload(idle, kinds)
	s.idleInChurn(idle, kinds)
	s.idleInNetwork(idle, untimed)
	s.idleInProtocols(idle)
	return idle
}

func (s *Scenario) idleInProtocols(idle Idle) {
	unusedBy := map[string]int{}
	for _, name := range s.Protocols {
		marked := Idle{}
		if table, ok := s.tables[name].(Idler); ok {
			table.Idle(&s.Config, marked)
		}
		for key, because := range marked {
			unusedBy[key]++
			requestsUseIt := s.Workload.Arrivals != "none" && !slices.Contains(NetworkKeys, key) &&
				(s.Data.Workload.Len() == 0 || !slices.Contains(LoadKeys, key))
			idle.If(strings.HasPrefix(key, name+".") || unusedBy[key] == len(s.Protocols) && !requestsUseIt, because, key)
		}
	}
}

func (c *Config) idleInPopulation(idle Idle) {
	p := &c.Population
	idle.If(c.Types == 1, "there is only one type", "population.typing", "workload.type_skew")
	idle.If(c.Overlay.Protocol != "", "overlay.protocol names other links", "data.overlay")
	idle.If(c.Data.Population.Len() > 0, "the population's file gives the capacities", "population.capacity", "population.max_capacity", "population.exponent")
	idle.If(c.Data.Population.Types() > 0, "the population's file gives the types", "population.typing")
	idle.If(p.MaxCapacity == 1, "population.max_capacity is 1", "population.capacity", "population.exponent")
	idle.If(p.Capacity != "power", "population.capacity is not power", "population.exponent")
}

func (c *Config) idleInWorkload(idle Idle, kinds map[string]bool) {
	w := &c.Workload
	requests := []string{"workload.cost", "workload.period", "workload.hot_peers", "workload.hot_share", "workload.type_skew"}
	idle.If(w.Arrivals == "none", "workload.arrivals is none", requests...)
	idle.If(w.Arrivals == "none" && !kinds["set"], "workload.arrivals is none", "workload.on_failure")
	idle.If(w.Arrivals == "none" && len(c.Protocols) == 0, "no requests arrive and no protocol runs", "load", "traffic.day", "traffic.rates")
	logged := c.Data.Workload.Len() > 0
	idle.If(w.Arrivals == "none", "workload.arrivals is none", "data.workload")
	idle.If(logged && len(c.Protocols) == 0, BecauseOfLog, LoadKeys...)
	idle.If(logged && w.Arrivals != "none" && !kinds["set"], BecauseOfLog, "workload.arrivals")
	idle.If(c.Data.Workload.HasCosts(), "the log gives the costs", "workload.cost")
	idle.If(c.Load == 0 && !logged, "load is 0", append(requests, "traffic.day", "traffic.rates", "traffic.period")...)
	idle.If(w.HotShare == 0, "workload.hot_share is 0", "workload.hot_peers")
	idle.If(w.HotPeers == 1, "workload.hot_peers makes every peer hot", "workload.hot_share")
	idle.If(!c.Traffic.Day && len(c.Traffic.Rates) == 0, "the load is steady without traffic.day, rates or file", "traffic.period")
	crashes := (c.Churn.Rate > 0 || c.Data.Churn.Len() > 0) && c.Churn.Graceful < 1 || kinds["kill"] || kinds["replace"] || kinds["attack"] || kinds["ambush"]
	idle.If(!crashes, "no peer crashes", "workload.on_failure")
}

func (c *Config) idleInChurn(idle Idle, kinds map[string]bool) {
	churn := &c.Churn
	idle.If(churn.Rate == 0, "churn.rate is 0", "churn.period", "churn.model", "churn.shape")
	idle.If(churn.Rate == 0 && c.Data.Churn.Len() == 0, "churn.rate is 0", "churn.graceful")
	idle.If(churn.Rate == 0 && !kinds["replace"], "no peer is replaced", "churn.redraw")
	idle.If(churn.Model != "pareto" && churn.Model != "weibull", "churn.model is not pareto or weibull", "churn.shape")
	idle.If(churn.Model == "periodic" && churn.Period >= c.Cycles,
		"a headless run ends before the first churn.period does", "churn.rate")
	idle.If(idle["churn.rate"] != "" && c.Data.Churn.Len() == 0, idle["churn.rate"], "churn.graceful")
}

// keyUsage records when each of some keys has an effect during a run.
type keyUsage struct {
	because Idle // why a key was last idle
	// lastActive is the number of set events that had happened when a key last mattered, or -1.
	lastActive map[string]int
	unchanged  map[int]bool // the set events, by their index, that give a key the value that it has
	untimed    bool         // no message takes time
	onOverlay  Idle         // the keys of overlays that another protocol replaces
}

// followUsage plays the set events, and watches their keys and the given ones.
func (s *Scenario) followUsage(keys []string) keyUsage {
	usage := keyUsage{because: Idle{}, lastActive: map[string]int{}, unchanged: map[int]bool{}}
	kinds := map[string]bool{}
	for _, e := range s.Events {
		kinds[e.Do] = true
		if e.Do == "set" && !slices.Contains(keys, e.Key) {
			keys = append(slices.Clip(keys), e.Key)
		}
	}
	usage.untimed, usage.onOverlay = s.ignoresTiming(keys), s.idleOnOverlay(keys)
	for _, key := range keys {
		usage.lastActive[key] = -1
	}
	scratch, sets := s.scratchCopy(), 0
	usage.observe(scratch, kinds, sets)
	for _, i := range s.eventOrder() {
		if e := s.Events[i]; e.Do == "set" {
			setting, err := scratch.Setting(e.Key)
			usage.unchanged[i] = err == nil && fmt.Sprint(setting.Value()) == fmt.Sprint(e.Value)
			if err == nil {
				_ = setting.Assign(e.Value) // Validate reports a bad value
			}
			sets++
			usage.observe(scratch, kinds, sets)
		}
	}
	return usage
}

func (usage keyUsage) observe(s *Scenario, kinds map[string]bool, sets int) {
	idle := s.idleNow(kinds, usage.untimed)
	for key, because := range usage.onOverlay {
		idle.If(true, because, key)
	}
	for key := range usage.lastActive {
		protocol, _, _ := strings.Cut(key, ".")
		switch {
		case s.tables[protocol] != nil && !s.Runs(protocol):
			usage.because[key] = protocol + " does not run"
		case idle[key] != "":
			usage.because[key] = idle[key]
		default:
			usage.lastActive[key] = sets
		}
	}
}

// Idle returns those of the full keys that have no effect at any time of the run.
func (s *Scenario) Idle(keys ...string) Idle {
	usage, idle := s.followUsage(keys), Idle{}
	for _, key := range keys {
		idle.If(usage.lastActive[key] < 0, usage.because[key], key)
	}
	return idle
}
