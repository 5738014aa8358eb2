package scenario

import "time"

// MaxPeers is the largest population.
const MaxPeers = 10_000_000

// Config holds the world's own settings. Setting describes the tags.
type Config struct {
	Name      string   `key:"name" help:"The name shown in titles and reports."`
	About     string   `key:"about" help:"What the scenario shows."`
	Seed      int64    `key:"seed" range:"0..9223372036854775807" help:"Decides every random choice."`
	Cycles    int      `key:"cycles" range:"1..1000000000" help:"Length of a headless run. The UI runs until you stop it."`
	CycleTime Duration `key:"cycle_time" help:"A cycle's simulated length, such as \"1s\" or \"100ms\"."`
	Peers     int      `key:"peers" range:"1..10000000" help:"Peers at the start."`
	Types     int      `key:"types" range:"1..65535" help:"Service types. Only a peer of a request's type can serve it."`
	Load      float64  `key:"load" range:"0..10" live:"true" help:"Demand as a share of capacity: 0.7 is 70%."`
	Protocols []string `key:"protocols" help:"The protocols that run, by package name."`

	Population PopulationConfig `key:"population"`
	Workload   WorkloadConfig   `key:"workload"`
	Traffic    TrafficConfig    `key:"traffic"`
	Churn      ChurnConfig      `key:"churn"`
	Network    NetworkConfig    `key:"network"`
	Overlay    OverlayConfig    `key:"overlay"`
	Data       DataConfig       `key:"data"`
}

// PopulationConfig says how peers get their type and capacity.
type PopulationConfig struct {
	Typing      string  `key:"typing" oneof:"random round-robin" help:"How peers get a type: drawn uniformly, or dealt in turn."`
	Capacity    string  `key:"capacity" oneof:"power uniform equal" help:"Law of capacities (requests served per cycle) from 1 to max_capacity; equal gives everyone the maximum."`
	MaxCapacity int     `key:"max_capacity" range:"1..1000000" help:"The largest capacity."`
	Exponent    float64 `key:"exponent" range:"0..10" help:"Under the power law, capacity x has a chance proportional to x^-exponent."`

	File           string   `key:"file" help:"A table of type and capacity with a row for each peer, in place of the keys above. Capacities may have fractions."`
	TypeColumn     string   `key:"type_column" help:"The heading or number of its column of types, or none, if it is not headed type."`
	CapacityColumn string   `key:"capacity_column" help:"The same for its capacities."`
	ReadAs         []string `key:"read_as" oneof:"decimal-point decimal-comma one-column columns" help:"How to read a file that could mean two things."`
}

// WorkloadConfig says how requests arrive.
type WorkloadConfig struct {
	Arrivals  string  `key:"arrivals" oneof:"burst poisson none" live:"true" help:"Requests come in one burst each period, at random in every cycle, or not at all."`
	Cost      string  `key:"cost" oneof:"unit constant exponential lognormal" help:"unit is the papers' model: equal requests, served by whole cycles. Under the others a request has a hidden cost of mean 1, and takes cost/capacity cycles in continuous time. A lognormal cost's standard deviation is 2."`
	Period    int     `key:"period" range:"1..1000" help:"Cycles between bursts, and the window of each cycle's RTO."`
	HotPeers  float64 `key:"hot_peers" range:"0..1" live:"true" help:"Share of each type's peers that are hot (at least one)."`
	HotShare  float64 `key:"hot_share" range:"0..1" live:"true" help:"Share of requests that go straight to hot peers. The rest spread over all."`
	TypeSkew  float64 `key:"type_skew" range:"0..5" live:"true" help:"Zipf exponent of demand over types. At 0, each type's demand follows its capacity."`
	OnFailure string  `key:"on_failure" oneof:"resend drop" live:"true" help:"A crashed peer's queued requests are sent again, keeping their arrival time, or lost."`

	File       string   `key:"file" help:"A log with a row for each request: its time and, optionally, its cost. It takes the place of load."`
	CostColumn string   `key:"cost_column" help:"The heading or number of its column of costs, or none, if it is not headed cost. A request takes cost/capacity cycles."`
	Unit       string   `key:"unit" oneof:"s ms us ns m h d" help:"The unit of the file's times, if they are bare numbers."`
	TimeColumn string   `key:"time_column" help:"The heading or number of its column of times, if that is not clear."`
	ReadAs     []string `key:"read_as" oneof:"day-first month-first decimal-point decimal-comma one-column columns" help:"How to read a file that could mean two things."`
}

// Continuous reports whether requests have costs of their own, and are served in continuous time.
func (c *Config) Continuous() bool { return c.Workload.Cost != "unit" || c.Data.Workload.HasCosts() }

// MostRequests is how many requests a continuous world holds at once. Each takes
// memory, so under lasting overload those that come beyond it are lost.
func (c *Config) MostRequests() int { return 1<<23 + 200*min(c.Peers, 2_500_000) } // at most 8 GB of them

// ChurnConfig says how peers leave and are replaced.
type ChurnConfig struct {
	Rate     float64 `key:"rate" range:"0..1" live:"true" help:"Mean share of peers replaced every period."`
	Period   int     `key:"period" range:"1..1000000" live:"true" help:"Cycles in which that share is replaced."`
	Model    string  `key:"model" oneof:"periodic exponential pareto weibull" help:"A Poisson number leave together each period, or each peer lives for a time with mean period/rate."`
	Shape    float64 `key:"shape" range:"0.2..10" help:"Shape of Pareto lifetimes (1.1 or more) or of Weibull ones. Lower is more uneven."`
	Graceful float64 `key:"graceful" range:"0..1" live:"true" help:"Share of leavers that say goodbye. The others crash."`
	Redraw   bool    `key:"redraw" live:"true" help:"A replacement draws a new type and capacity. Otherwise it takes the leaver's."`

	File        string   `key:"file" help:"A table of time, peer and state (up or down). A peer that comes up again keeps its number, type and capacity."`
	Unit        string   `key:"unit" oneof:"s ms us ns m h d" help:"The unit of the file's times, if they are bare numbers."`
	TimeColumn  string   `key:"time_column" help:"The heading or number of its column of times, if that is not clear."`
	PeerColumn  string   `key:"peer_column" help:"The same for its peers."`
	StateColumn string   `key:"state_column" help:"The same for its states."`
	ReadAs      []string `key:"read_as" oneof:"names day-first month-first decimal-point decimal-comma" help:"How to read a file that could mean two things."`
}

func defaultConfig() Config {
	return Config{
		Name: "scenario", Seed: 1, Cycles: 600, CycleTime: Clock(time.Second), Peers: 1000, Types: 10, Load: 0.7,
		Protocols:  append([]string{}, defaultProtocols...),
		Population: PopulationConfig{Typing: "random", Capacity: "power", MaxCapacity: 10, Exponent: 2},
		Workload:   WorkloadConfig{Arrivals: "burst", Cost: "unit", Period: 10, HotPeers: 0.1, OnFailure: "resend", Unit: "s"},
		Traffic:    TrafficConfig{Period: 600},
		Overlay:    OverlayConfig{Period: 10, Sample: 64},
		Churn:      ChurnConfig{Period: 10, Model: "periodic", Shape: 2, Unit: "s"},
		Network:    NetworkConfig{Spread: 0.5, Unit: "ms"},
	}
}
