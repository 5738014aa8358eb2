package vservers

import (
	"unsafe"

	"peerscope/world"
	"peerscope/world/scenario"
)

// Settings is the scenario's [vservers] table.
type Settings struct {
	Scheme    string  `key:"scheme" oneof:"domain roomiest one-to-one one-to-many many-to-many directories none" live:"true" help:"How senders find receivers. Domain is the paper's and roomiest ours. The next four are reconstructions of Rao's and Godfrey's schemes."`
	Beta      float64 `key:"beta" range:"0..1" live:"true" help:"Send only if the edge outlasts the transfer with this probability. 0 turns the rule off."`
	Split     bool    `key:"split" live:"true" help:"An overloaded peer cuts a server that is too heavy down to what it must shed. Not in the paper."`
	Steer     bool    `key:"steer" live:"true" help:"A newcomer takes only ranges that fit, and a peer too weak for a range that it might inherit has a neighbour become the heir. Not in the paper."`
	Pull      bool    `key:"pull" live:"true" help:"A peer far below the lower threshold asks its neighbours for load. Not in the paper."`
	Relative  bool    `key:"relative" live:"true" help:"The thresholds follow the mean utilization, which peers learn by gossip. Lower and upper hold until a peer has heard. Not in the paper."`
	Upper     float64 `key:"upper" range:"0.01..10" live:"true" help:"A peer above this utilization is overloaded."`
	Lower     float64 `key:"lower" range:"0.01..10" live:"true" help:"A peer below this utilization is underloaded."`
	Period    int     `key:"period" range:"1..100000" live:"true" help:"Cycles between a peer's balancing turns."`
	Probes    int     `key:"probes" range:"1..64" live:"true" help:"Neighbours that an overloaded peer asks in one turn."`
	Bandwidth float64 `key:"bandwidth" range:"0.001..1000000" live:"true" help:"Average objects that a transfer carries per cycle. A peer takes part in one transfer at a time."`
	Servers   int     `key:"servers" range:"1..256" help:"Virtual servers that each peer starts with."`
	Objects   float64 `key:"objects" range:"1..100000" help:"Average number of objects per peer."`
	Lifetime  float64 `key:"lifetime" range:"10..1000000000" live:"true" help:"Mean cycles that an object lives. New ones arrive at the matching rate."`
}

// The defaults are quicker than the paper's, which the vservers preset has, so
// that a small world shows movement within seconds.
var defaults = Settings{
	Scheme: "domain", Beta: 0.9, Upper: 0.9, Lower: 0.8, Period: 20, Probes: 16,
	Bandwidth: 2, Servers: 12, Objects: 100, Lifetime: 3000,
}

// Validate implements world.Validator.
func (s *Settings) Validate(*world.Config) error {
	if s.Lower > s.Upper {
		return world.Invalid("vservers.lower", "%g is above vservers.upper, %g", s.Lower, s.Upper)
	}
	return nil
}

// reshapes reports whether a rule is on that adds servers.
func (s *Settings) reshapes() bool { return s.Split || s.Steer }

// expectedServers is about the most that an average peer will have.
func (s *Settings) expectedServers() float64 {
	if s.reshapes() {
		return 2 * float64(s.Servers)
	}
	return 1.03 * float64(s.Servers)
}

// Cost implements scenario.Coster. The heaviest cycles are the first, in which
// half of the peers are overloaded, and probe again after each transfer.
func (s *Settings) Cost(c *scenario.Config) scenario.Cost {
	const edgeNanoseconds = 10_000
	servers := s.expectedServers()
	each := scenario.Cost{
		Bytes:       300 + 3.3*s.Objects + 46*servers,
		Nanoseconds: 30 + 300*s.Objects/s.Lifetime + 50*s.Objects/auditCycles,
	}
	rounds := float64(c.Peers) * min(1/max(1, 2*c.Flight(name)), max(1/float64(s.Period), s.Bandwidth*servers/s.Objects/2))
	searches := scenario.Cost{Nanoseconds: edgeNanoseconds + 50*float64(s.Probes) + 20*servers}.Times(rounds)
	return each.Times(float64(c.Peers)).Plus(searches).Plus(c.Messages(name, rounds*float64(2*s.Probes), int(unsafe.Sizeof(message{}))))
}

// Warnings implements scenario.Warner.
func (s *Settings) Warnings(run *scenario.Scenario) []string {
	if s.Relative && (run.Chose("vservers.lower") || run.Chose("vservers.upper")) {
		return []string{"vservers.lower and vservers.upper hold only until a peer has heard of the mean load; set vservers.relative = false to keep them"}
	}
	return nil
}

// Idle implements scenario.Idler.
func (s *Settings) Idle(_ *scenario.Config, idle scenario.Idle) {
	const because = "vservers.scheme is none"
	noneSheds := s.Scheme == "none" && !s.Pull
	idle.If(noneSheds, because, "vservers.beta", "vservers.split")
	idle.If(noneSheds && !s.Steer, because, "vservers.relative")
	idle.If(noneSheds && !s.Steer, because, "vservers.lower", "vservers.period", "vservers.bandwidth")
	idle.If(noneSheds && !s.Steer, because, scenario.NetworkKeys...)
	idle.If(true, "virtual servers have no types, and no requests arrive", scenario.TypeKeys...)
	idle.If(s.Scheme != "domain" && s.Scheme != "roomiest" && !s.Pull, "only the schemes domain and roomiest, and vservers.pull, use it", "vservers.probes")
}
