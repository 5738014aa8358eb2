package colba

import (
	"slices"

	"peerscope/colba/plan"
	"peerscope/world"
	"peerscope/world/scenario"
)

// The policies, as Settings.Policy names them.
const (
	ChainOriented        = "chain"
	InstanceOriented     = "instance"
	MicroserviceOriented = "microservice"
	Prioritized          = "priority"
)

// Settings are the keys of the colba table. Times are in cycles.
type Settings struct {
	Policy       string  `key:"policy" oneof:"chain instance microservice priority" help:"chain is COLBA. instance is the same allocation with hop_overhead on every step. microservice shares each service among all chains. priority shares it with planned priorities and token buckets."`
	Dispatch     string  `key:"dispatch" oneof:"auto random competing" help:"A call goes at once to a random instance, as in the slides' model, or waits at the exchange for the first that is free. auto is random, but competing for the priority policy."`
	Baselines    bool    `key:"baselines" help:"Also run rivals on the same requests: chain, microservice, and instance under random dispatch or priority under competing."`
	Rounding     string  `key:"rounding" oneof:"search floor" live:"true" help:"Search for the best whole instances, or round the relaxation down as the slides do."`
	ServiceTimes string  `key:"service_times" oneof:"exponential constant pareto" live:"true" help:"Law of service times around each step's mean. With exponential, a plan file's steps keep their own variation."`
	ParetoShape  float64 `key:"pareto_shape" range:"1.1..10" live:"true" help:"Shape of Pareto service times. Lower is heavier-tailed."`
	Discipline   string  `key:"discipline" oneof:"sharing fifo" help:"An instance works on all its requests at once, or on one at a time. The model assumes sharing or exponential times."`
	Period       int     `key:"period" range:"1..1000000" live:"true" help:"Cycles between measurements of the arrival rates, and so between reallocations."`
	Alarm        float64 `key:"alarm" range:"0..100" live:"true" help:"Reallocate early when a chain's arrivals are this many standard deviations off. 0 never does."`
	MoveCycles   int     `key:"move_cycles" range:"0..20" live:"true" help:"Cycles for which an instance takes no request after it moves to another chain."`
	HopOverhead  float64 `key:"hop_overhead" range:"0..5" live:"true" help:"Delay that the instance policy adds before each step."`
	QueueLimit   int     `key:"queue_limit" range:"1..1000" help:"Calls that an instance holds for each of its slots or, under competing dispatch, that wait for each. Any more are dropped."`
	Window       int     `key:"window" range:"1..100000" live:"true" help:"Cycles over which a chain's response is averaged before it is held against the bound."`
	Chains       []Chain `key:"chains" help:"Each has a name, a share of the traffic, a worst_response, and steps with a service (A, B, ...) and a service_time. If empty, seven chains cross every six services."`
	Plan         Plan    `key:"plan"`
}

// Plan is a plan file's system, in place of Chains. Its times are seconds.
type Plan struct {
	Services []plan.ServiceEntry `key:"services" help:"A plan file's services. They divide the peers in proportion to their instances, whatever their types."`
	Chains   []plan.ChainEntry   `key:"chains" help:"A plan file's chains, in place of colba.chains. Opening a plan file fills in both."`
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
	Policy: ChainOriented, Dispatch: "auto", Rounding: "search", ServiceTimes: "exponential", ParetoShape: 2.2, Discipline: "sharing",
	Period: 10, Alarm: 4.5, MoveCycles: 1, HopOverhead: 0.05, QueueLimit: 64, Window: 30,
}

// Limits of the simulation. The planner's are far higher.
const (
	MaxChains   = 64
	MaxSurge    = 10
	MinBound    = 1e-6
	MaxBound    = 1e6
	maxServices = 255
	minTime     = 0.01
	// maxCycleSteps bounds the time that a cycle takes, and the memory of its outcomes.
	maxCycleSteps = 50_000_000
)

// Validate implements world.Validator.
func (s *Settings) Validate(c *world.Config) error {
	system, err := s.system(c)
	if err != nil {
		return err
	}
	if s.Policy == Prioritized && !s.competing() {
		return world.Invalid("colba.dispatch", "priorities need a queue to wait in, so the priority policy cannot have random dispatch")
	}
	steps := s.loaded(system, c).StepRate() * float64(len(s.policies()))
	if steps > maxCycleSteps {
		return world.Invalid("load", "colba would simulate %.3g request steps a cycle, and the limit is %d; use fewer peers, less load or longer service times", steps, maxCycleSteps)
	}
	return nil
}

// Idle implements scenario.Idler.
func (s *Settings) Idle(_ *world.Config, idle scenario.Idle) {
	policies := s.policies()
	idle.If(true, "colba's instances are all alike, and no requests arrive at peers", scenario.CapacityKeys...)
	idle.If(true, "colba's calls meet only delay, loss and partitions", "network.bandwidth", "network.message_limit", "network.duplicates")
	idle.If(s.competing(), "instances compete for calls, and take no more than they have slots", "colba.discipline")
	idle.If(s.ServiceTimes != "pareto", "colba.service_times is not pareto", "colba.pareto_shape")
	idle.If(!slices.Contains(policies, InstanceOriented), "the instance policy does not run", "colba.hop_overhead")
	idle.If(!slices.ContainsFunc(policies, divides), "no policy that runs divides the instances", "colba.rounding", "colba.move_cycles")
}

func divides(policy string) bool { return policy == ChainOriented || policy == InstanceOriented }

func (s *Settings) competing() bool {
	return s.Dispatch == "competing" || (s.Dispatch == "auto" && s.Policy == Prioritized)
}

func (s *Settings) hasPlan() bool { return len(s.Plan.Services)+len(s.Plan.Chains) > 0 }

// policies lists those that run, the chosen one first.
func (s *Settings) policies() []string {
	policies, rivals := []string{s.Policy}, []string{ChainOriented, InstanceOriented, MicroserviceOriented}
	if s.competing() {
		rivals = []string{ChainOriented, MicroserviceOriented, Prioritized}
	}
	for _, other := range rivals {
		if s.Baselines && other != s.Policy {
			policies = append(policies, other)
		}
	}
	return policies
}
