package tickets

import (
	"slices"

	"peerscope/newscast"
	"peerscope/tickets/ring"
	"peerscope/world"
	"peerscope/world/scenario"
)

// Settings is the scenario's [tickets] table.
type Settings struct {
	Clusters     int     `key:"clusters" range:"1..64" help:"Clusters, each with its own tickets. Peer number i belongs to cluster i mod this."`
	Size         int     `key:"size" range:"1..1024" help:"Tickets in each cluster."`
	K            int     `key:"k" range:"1..5" help:"Faults tolerated among any 2k+1 neighbours."`
	Lease        int     `key:"lease" range:"0..10000" help:"Cycles for which an ALIVE counts. 0 means three of the network's round trips, as they are at the time, and at least 4."`
	Heartbeat    int     `key:"heartbeat" range:"1..1000" help:"Cycles between a member's heartbeats while nothing changes."`
	Drift        float64 `key:"drift" range:"0..0.5" help:"The share by which a peer's clock may run fast or slow, for which witnesses allow. The drift event makes one do so."`
	Demand       float64 `key:"demand" range:"0..100" live:"true" help:"Peers that want a ticket, for each ticket, at load 1."`
	Hold         int     `key:"hold" range:"1..1000000000" live:"true" help:"Mean cycles for which an owner needs its ticket."`
	Patience     int     `key:"patience" range:"0..1000000" live:"true" help:"Cycles after which a peer stops asking for a ticket. 0 means never."`
	RefoundAfter int     `key:"refound_after" range:"0..1000000" live:"true" help:"A central operator refounds a cluster once a ticket has been stranded for this many cycles. 0 leaves that to the refound event."`
	Flaw         string  `key:"flaw" oneof:"none weak-lease weak-fence no-suspension no-wait" help:"Removes a safety rule, to show what it is for and that the checker notices."`

	Application string         `key:"application" oneof:"none gossip causal" live:"true" help:"What the owners use their tickets for."`
	Rate        float64        `key:"rate" range:"0..1" live:"true" help:"Chance that a sender publishes an event in a cycle."`
	Gossip      GossipSettings `key:"gossip"`
	Causal      CausalSettings `key:"causal"`
}

// GossipSettings shapes the gossip application.
type GossipSettings struct {
	Buffer   int `key:"buffer" range:"1..256" help:"Events that a peer can keep for passing on."`
	Fanout   int `key:"fanout" range:"1..16" live:"true" help:"Random peers to which it sends them each cycle."`
	Lifetime int `key:"lifetime" range:"1..100" live:"true" help:"Cycles for which an event is passed on."`
}

// memory is for how many cycles after its own a peer knows an event, so as to deliver it only once.
func (s *GossipSettings) memory(roundTrip int) int { return s.Lifetime + (roundTrip+1)/2 }

// CausalSettings shapes the causal delivery application.
type CausalSettings struct {
	Deadline int `key:"deadline" range:"1..1000" live:"true" help:"Cycles for which an event waits for its causes. Then they are skipped for good."`
}

// life is for how many cycles after its own an event may still be delivered.
func (s *CausalSettings) life(roundTrip int) int { return 3*s.Deadline + roundTrip }

// The applications.
const (
	NoApplication = "none"
	Gossip        = "gossip"
	Causal        = "causal"
)

var defaults = Settings{
	Clusters: 1, Size: 16, K: 2, Heartbeat: 1, Drift: 0.05, Demand: 1, Hold: 200, RefoundAfter: 20, Flaw: "none",
	Application: NoApplication, Rate: 0.1,
	Gossip: GossipSettings{Buffer: 8, Fanout: 2, Lifetime: 10},
	Causal: CausalSettings{Deadline: 20},
}

var flaws = map[string]ring.Flaw{
	"weak-lease": ring.WeakLease, "weak-fence": ring.WeakFence, "no-suspension": ring.NoSuspension, "no-wait": ring.NoWait,
}

const (
	maxTickets = 4096 // over all clusters
	maxSeekers = 100_000
)

func (s *Settings) seekers(c *world.Config) float64 {
	return min(float64(c.Peers), c.Load*s.Demand*float64(s.Clusters*s.Size))
}

// Validate refuses settings that do not fit each other or the world.
func (s *Settings) Validate(c *world.Config) error {
	seekers := s.seekers(c)
	switch {
	case seekers > maxSeekers:
		return world.Invalid("tickets.demand", "%.0f peers would want a ticket at once; the limit is %d", seekers, maxSeekers)
	case s.Clusters*s.Size > maxTickets:
		return world.Invalid("tickets.size", "%d clusters of %d tickets are more than the limit of %d in all", s.Clusters, s.Size, maxTickets)
	case s.Lease != 0 && s.Lease < s.Heartbeat+2:
		return world.Invalid("tickets.lease", "must be at least %d, to last from one heartbeat until the answer to the next", s.Heartbeat+2)
	}
	return nil
}

// Idle implements scenario.Idler.
func (s *Settings) Idle(_ *world.Config, idle world.Idle) {
	idle.If(true, "tickets treat all peers alike, apart from ties in gossip, and no requests arrive", slices.Concat(scenario.TypeKeys, scenario.CapacityKeys)...)
	idle.If(s.Application == NoApplication, "tickets.application is none", "tickets.rate")
	idle.If(s.Application != Gossip, "tickets.application is not gossip",
		"tickets.gossip.buffer", "tickets.gossip.fanout", "tickets.gossip.lifetime")
	idle.If(s.Application != Causal, "tickets.application is not causal", "tickets.causal.deadline")
}

// gossipPeriod is the cycles between a peer's Newscast exchanges. Few peers ever draw from their cache, and
// a cycle is only a heartbeat. With a longer period, entries would expire before a cache had filled.
const gossipPeriod = 4

// cacheSize grows with the clusters, because a peer can use only the entries of its own.
func (s *Settings) cacheSize() int { return min(newscast.MaxSize, 10+4*s.Clusters) }

// usualRoundTrip allows for the mean jitter, not the worst: a lease needs only a majority, and has time to spare.
func usualRoundTrip(c *world.Config) int {
	network := c.Conditions()
	return roundUp(c.RoundTrip(name) - (network.Jitter + network.Extra[name].Jitter).InCycles())
}

// leastLease outlasts two lost heartbeats on a network that answers within a cycle.
const leastLease = 4

func (s *Settings) lease(c *world.Config) float64 {
	if s.Lease != 0 {
		return float64(s.Lease)
	}
	return s.networkLease(c)
}

func (s *Settings) networkLease(c *world.Config) float64 {
	return float64(max(leastLease, 3*usualRoundTrip(c)) + 2*(s.Heartbeat-1))
}

func (s *Settings) ringConfig(c *world.Config) ring.Config {
	return ring.Config{
		Tickets: s.Size, K: s.K, Lease: s.lease(c), BeatEvery: float64(s.Heartbeat),
		Drift: s.Drift, Flaw: flaws[s.Flaw],
	}
}
