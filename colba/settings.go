package colba

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peerscope/colba/alloc"
	"peerscope/internal/tomlfile"
	"peerscope/world"
)

// The policies, as Settings.Policy names them.
const (
	ChainOriented        = "chain"
	InstanceOriented     = "instance"
	MicroserviceOriented = "microservice"
)

// Settings are the keys of the colba table. Times are in cycles.
type Settings struct {
	Policy       string  `key:"policy" oneof:"chain instance microservice" help:"chain is COLBA. instance is the same allocation with hop_overhead on every step. microservice shares each service among all chains."`
	Baselines    bool    `key:"baselines" help:"Also run the other two policies on the same requests."`
	Rounding     string  `key:"rounding" oneof:"search floor" live:"true" help:"Search for the best whole instances, or round the relaxation down as the slides do."`
	ServiceTimes string  `key:"service_times" oneof:"exponential constant pareto" live:"true" help:"Law of service times around each step's mean."`
	ParetoShape  float64 `key:"pareto_shape" range:"1.1..10" live:"true" help:"Shape of Pareto service times. Lower is heavier-tailed."`
	Discipline   string  `key:"discipline" oneof:"sharing fifo" help:"An instance works on all its requests at once, or on one at a time. The model assumes sharing or exponential times."`
	Period       int     `key:"period" range:"1..1000000" live:"true" help:"Cycles between measurements of the arrival rates, and so between reallocations."`
	Alarm        float64 `key:"alarm" range:"0..100" live:"true" help:"Reallocate early when a chain's arrivals are this many standard deviations off. 0 never does."`
	MoveCycles   int     `key:"move_cycles" range:"0..20" live:"true" help:"Cycles for which an instance takes no request after it moves to another chain."`
	HopOverhead  float64 `key:"hop_overhead" range:"0..5" live:"true" help:"Delay that the instance policy adds before each step."`
	QueueLimit   int     `key:"queue_limit" range:"1..1000" help:"Requests that an instance holds. It drops any more."`
	Window       int     `key:"window" range:"1..100000" live:"true" help:"Cycles over which a chain's response is averaged before it is held against the bound."`
	Chains       []Chain `key:"chains" help:"Each has a name, a share of the traffic, a worst_response, and steps with a service (A, B, ... in that order) and a service_time. If empty, seven chains cross every six services."`
}

// Chain is one kind of request.
type Chain struct {
	Name  string  `key:"name" help:"What screens and events call it."`
	Share float64 `key:"share" range:"0..1000000" help:"Its arrival rate relative to the other chains'."`
	Bound float64 `key:"worst_response" range:"0..1000000" help:"The mean response that it must stay below."`
	Steps []Step  `key:"steps" help:"The services that it passes through."`
}

// Step is a chain's visit to a service.
type Step struct {
	Service string  `key:"service" help:"A service type's letter."`
	Time    float64 `key:"service_time" range:"0..1000" help:"Mean cycles of work."`
}

var defaults = Settings{
	Policy: ChainOriented, Rounding: "search", ServiceTimes: "exponential", ParetoShape: 2.2, Discipline: "sharing",
	Period: 10, Alarm: 4.5, MoveCycles: 1, HopOverhead: 0.05, QueueLimit: 64, Window: 30,
}

// Limits of the simulation. The planner's are far higher.
const (
	MaxChains   = 64
	MaxSurge    = 10
	MinBound    = 0.01
	MaxBound    = 1e6
	maxServices = 255
	minTime     = 0.01
	// maxCycleSteps bounds the requests' memory.
	maxCycleSteps = 50_000_000
)

// sevenChains has the slides' bounds. They give no routes, times or rates, so
// these are a reconstruction, in which all six services are equally busy.
var sevenChains = []alloc.Chain{
	{Rate: 1, Bound: 10, Steps: []alloc.Step{{Service: 0, Time: 0.2}, {Service: 1, Time: 0.25}, {Service: 3, Time: 0.2}}},
	{Rate: 1, Bound: 8, Steps: []alloc.Step{{Service: 0, Time: 0.22}, {Service: 2, Time: 0.22}, {Service: 4, Time: 0.16}}},
	{Rate: 1, Bound: 6, Steps: []alloc.Step{{Service: 1, Time: 0.17}, {Service: 2, Time: 0.13}, {Service: 5, Time: 0.15}}},
	{Rate: 1, Bound: 7, Steps: []alloc.Step{{Service: 3, Time: 0.22}, {Service: 4, Time: 0.19}, {Service: 5, Time: 0.27}}},
	{Rate: 0.6, Bound: 2, Steps: []alloc.Step{{Service: 1, Time: 0.3}, {Service: 3, Time: 0.3}}},
	{Rate: 1, Bound: 4, Steps: []alloc.Step{{Service: 2, Time: 0.25}, {Service: 4, Time: 0.25}}},
	{Rate: 0.6, Bound: 2, Steps: []alloc.Step{{Service: 0, Time: 0.3}, {Service: 5, Time: 0.3}}},
}

// defaultChains repeats sevenChains over blocks of six types, without the steps
// that a last, short block lacks.
func defaultChains(types int) (chains []alloc.Chain) {
	for base := 0; base < types && len(chains)+len(sevenChains) <= MaxChains; base += 6 {
		for _, template := range sevenChains {
			c := alloc.Chain{Name: "c" + strconv.Itoa(len(chains)+1), Rate: template.Rate, Bound: template.Bound}
			for _, step := range template.Steps {
				if step.Service += base; step.Service < types {
					c.Steps = append(c.Steps, step)
				}
			}
			if len(c.Steps) > 0 {
				chains = append(chains, c)
			}
		}
	}
	return chains
}

// resolveChains returns the chains with their shares as rates.
func (s *Settings) resolveChains(types int) ([]alloc.Chain, error) {
	if len(s.Chains) == 0 {
		return defaultChains(types), nil
	}
	if len(s.Chains) > MaxChains {
		return nil, world.Invalid("colba.chains", "has %d chains, and the simulation takes %d; `peerscope plan` takes more", len(s.Chains), MaxChains)
	}
	services := make([]string, min(types, maxServices))
	for i := range services {
		services[i] = world.TypeName(i)
	}
	var chains []alloc.Chain
	for i, given := range s.Chains {
		key := tomlfile.Join("colba.chains", i)
		c := alloc.Chain{Name: strings.TrimSpace(given.Name), Rate: given.Share, Bound: given.Bound}
		if _, err := findChain(chains, c.Name); err == nil || c.Name == "" {
			return nil, world.Invalid(key+".name", "every chain needs a name of its own")
		}
		if c.Rate < 1e-6 || c.Bound < MinBound || len(given.Steps) == 0 {
			return nil, world.Invalid(key, "a chain needs a share above 0, a worst_response of at least %v, and steps", MinBound)
		}
		for j, step := range given.Steps {
			key, service := tomlfile.Join(key+".steps", j), slices.Index(services, strings.ToUpper(strings.TrimSpace(step.Service)))
			switch {
			case service < 0:
				return nil, world.Invalid(key, "with %d types, service must be from A to %s, not %.20q", types, services[len(services)-1], step.Service)
			case j > 0 && service <= c.Steps[j-1].Service:
				return nil, world.Invalid(key, "a chain must visit its services in the order of their letters, each at most once")
			case step.Time < minTime:
				return nil, world.Invalid(key, "service_time must be at least %v cycles", minTime)
			}
			c.Steps = append(c.Steps, alloc.Step{Service: service, Time: step.Time})
		}
		chains = append(chains, c)
	}
	return chains, nil
}

// Validate implements world.Validator.
func (s *Settings) Validate(c *world.Config) error {
	chains, err := s.resolveChains(c.Types)
	if err != nil {
		return err
	}
	p := &alloc.Problem{Services: make([]alloc.Service, min(c.Types, maxServices)), Chains: chains}
	steps := 0.0
	for _, chain := range chains {
		steps += chain.Rate * float64(len(chain.Steps))
	}
	steps *= c.Load * float64(c.Peers) / float64(c.Types) / slices.Max(p.Loads()) * float64(len(s.policies()))
	if steps > maxCycleSteps {
		return world.Invalid("load", "colba would simulate %.3g request steps a cycle, and the limit is %d; use fewer peers, less load or longer service times", steps, maxCycleSteps)
	}
	return nil
}

// policies lists those that run, the chosen one first.
func (s *Settings) policies() []string {
	policies := []string{s.Policy}
	for _, other := range []string{ChainOriented, InstanceOriented, MicroserviceOriented} {
		if s.Baselines && other != s.Policy {
			policies = append(policies, other)
		}
	}
	return policies
}

func findChain(chains []alloc.Chain, name string) (int, error) {
	names := make([]string, len(chains))
	for i, c := range chains {
		if names[i] = c.Name; strings.EqualFold(c.Name, strings.TrimSpace(name)) {
			return i, nil
		}
	}
	return 0, tomlfile.Unknown("chain", name, names)
}

var actions = []world.Action{
	{Name: "surge", Help: "Give the chain named `key` `value` times its usual traffic.", Check: checkChainEvent(0, MaxSurge)},
	{Name: "bound", Help: "Set the worst response of the chain named `key` to `value`.", Check: checkChainEvent(MinBound, MaxBound)},
}

func checkChainEvent(low, high float64) func(*world.Scenario, world.Event) error {
	return func(s *world.Scenario, e world.Event) error {
		if value, err := eventValue(e); err != nil || !(value >= low && value <= high) {
			return fmt.Errorf("%s needs a chain as its key, and a value from %g to %.0f", e.Do, low, high)
		}
		if !s.Runs("colba") {
			return nil
		}
		chains, err := s.Table("colba").(*Settings).resolveChains(s.Types)
		if err == nil {
			_, err = findChain(chains, e.Key)
		}
		return err
	}
}

func eventValue(e world.Event) (float64, error) { return strconv.ParseFloat(fmt.Sprint(e.Value), 64) }
