package scenario

import (
	"cmp"
	"fmt"
	"math"

	"peerscope/internal/tomlfile"
)

// MaxBytes is the most memory that a scenario may expect to need, unless it sets memory_gb.
const MaxBytes = 16e9

const mostMemoryGB = 1e6

// Cost is an estimate of what a world needs, good to about a factor of two.
type Cost struct {
	// Bytes is its memory, with the messages in flight.
	Bytes float64
	// Nanoseconds is the processor time of one of its heaviest cycles.
	Nanoseconds float64
}

// Plus returns the cost of both.
func (c Cost) Plus(other Cost) Cost {
	return Cost{c.Bytes + other.Bytes, c.Nanoseconds + other.Nanoseconds}
}

// Times returns the cost of so many.
func (c Cost) Times(n float64) Cost { return Cost{c.Bytes * n, c.Nanoseconds * n} }

// Coster is for a settings struct that declares its protocol's cost, from which
// every limit on size follows. The config's Peers includes all who may join.
// It is asked after each set and join event, so it must be quick.
type Coster interface {
	Cost(c *Config) Cost
}

// undeclared is a peer's cost in a protocol that declares none.
var undeclared = Cost{Bytes: 1000, Nanoseconds: 500}

// Messages returns the cost of sending so many messages of a size in each
// cycle. The longer a protocol's delay, the more of them are in flight.
func (c *Config) Messages(protocol string, perCycle float64, bytesEach int) Cost {
	const header, nanoseconds, fullUplink = 48, 40, 10
	flight := c.Flight(protocol)
	if c.Network.Bandwidth > 0 {
		flight += fullUplink
	}
	return Cost{flight * float64(header+bytesEach), nanoseconds}.Times(perCycle * (1 + c.Network.Duplicates))
}

// Cost returns the most that a valid scenario needs at any time of its run.
func (s *Scenario) Cost() Cost {
	scratch, peers := s.scratchCopy(), float64(s.Peers)
	most := scratch.costWith(peers)
	for _, i := range s.eventOrder() {
		switch e := s.Events[i]; e.Do {
		case "join":
			peers += s.joiners(e)
		case "set":
			_ = scratch.trySet(&e) // Validate reports a bad one
		default:
			continue
		}
		now := scratch.costWith(peers)
		most = Cost{max(most.Bytes, now.Bytes), max(most.Nanoseconds, now.Nanoseconds)}
	}
	return most
}

// MostArrivals returns about the most requests that reach an average peer at once.
func (c *Config) MostArrivals() float64 {
	if log := c.Data.Workload; log.Len() > 0 {
		return float64(log.Len()) * min(1, float64(c.Workload.Period)/log.cycles(c.CycleTime)) / float64(c.Peers)
	}
	return c.Load * c.MostRate() * float64(c.Workload.Period)
}

// costWith is the cost under the present settings, with a number of peers.
func (s *Scenario) costWith(peers float64) Cost {
	total := Cost{Bytes: 80, Nanoseconds: 5}.Times(peers).Plus(Cost{Bytes: 200, Nanoseconds: 50}.Times(float64(s.Types)))
	total.Bytes += 8 * float64(s.Data.numbers())
	total = total.Plus(Cost{Bytes: 8, Nanoseconds: 20}.Times(float64(s.Data.Overlay.Len())))
	if s.Workload.Arrivals != "none" {
		total = total.Plus(Cost{Bytes: 100, Nanoseconds: 200}.Times(peers))
	}
	if s.Continuous() {
		burst := min(s.MostArrivals()*peers, float64(s.MostRequests()))
		total = total.Plus(Cost{Bytes: 200, Nanoseconds: 50}.Times(peers)).Plus(Cost{Bytes: 32, Nanoseconds: 20}.Times(burst))
	}
	for _, name := range s.Protocols {
		total = total.Plus(s.costOf(name, peers))
	}
	return total
}

func (s *Scenario) costOf(protocol string, peers float64) Cost {
	if table, ok := s.tables[protocol].(Coster); ok {
		c := s.Config
		c.Peers = int(peers)
		return table.Cost(&c)
	}
	return undeclared.Times(peers)
}

// memorySetting is no key of Config, since it decides nothing about a run.
func (s *Scenario) memorySetting() Setting {
	setting := tomlfile.Field("memory_gb", &s.memoryGB)
	setting.Min, setting.Max = 0, mostMemoryGB
	return setting
}

func (s *Scenario) checkCost(peers float64) error {
	total := s.costWith(peers).Bytes
	limit := cmp.Or(s.memoryGB*1e9, MaxBytes)
	if total <= limit {
		return nil
	}
	largest, most := "the world", 0.0
	for _, name := range s.Protocols {
		if bytes := s.costOf(name, peers).Bytes; bytes > most {
			largest, most = name, bytes
		}
	}
	return fmt.Errorf("%.0f peers would need about %.3g GB with these settings, %.3g GB of it for %s; the limit is %g GB, and memory_gb sets another",
		peers, total/1e9, most/1e9, largest, limit/1e9)
}

// MostPeers returns the first population, plus all whom events add.
func (s *Scenario) MostPeers() int {
	peers := float64(s.Peers)
	for _, e := range s.Events {
		peers += s.joiners(e)
	}
	return int(min(math.Ceil(peers), MaxPeers))
}
