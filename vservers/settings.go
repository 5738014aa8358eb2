package vservers

import "peerscope/world"

// Settings is the scenario's [vservers] table.
type Settings struct {
	Scheme    string  `key:"scheme" oneof:"domain roomiest one-to-one one-to-many many-to-many directories none" live:"true" help:"How senders find receivers. Domain is the paper's and roomiest ours. The next four are reconstructions of Rao's and Godfrey's schemes."`
	Beta      float64 `key:"beta" range:"0..1" live:"true" help:"Send only if the edge outlasts the transfer with this probability. 0 turns the rule off."`
	Split     bool    `key:"split" live:"true" help:"An overloaded peer cuts a server that is too heavy down to what it must shed. Not in the paper."`
	Steer     bool    `key:"steer" live:"true" help:"A newcomer takes only ranges that fit, and a leaver's range goes to a neighbour if its heir is full. Not in the paper."`
	Upper     float64 `key:"upper" range:"0.01..10" live:"true" help:"A peer above this utilization is overloaded."`
	Lower     float64 `key:"lower" range:"0.01..10" live:"true" help:"A peer below this utilization is underloaded."`
	Period    int     `key:"period" range:"1..100000" live:"true" help:"Cycles (seconds) between a peer's balancing turns."`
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

// The largest table. Each limit takes about 5 GB; that on peers, with the other protocols beside it.
const (
	maxPeers   = 1_000_000
	maxObjects = 260_000_000
	maxServers = 100_000_000
)

// Validate implements world.Validator.
func (s *Settings) Validate(c *world.Config) error {
	switch {
	case s.Lower > s.Upper:
		return world.Invalid("vservers.lower", "%g is above vservers.upper, %g", s.Lower, s.Upper)
	case c.Peers > maxPeers:
		return world.Invalid("peers", "vservers takes at most %d; use fewer, or leave it out of protocols", maxPeers)
	case s.Objects*float64(c.Peers) > maxObjects:
		return world.Invalid("vservers.objects", "%g on each of %d peers is more than %d in all", s.Objects, c.Peers, maxObjects)
	case s.Servers*c.Peers > maxServers:
		return world.Invalid("vservers.servers", "%d on each of %d peers is more than %d in all", s.Servers, c.Peers, maxServers)
	}
	return nil
}
