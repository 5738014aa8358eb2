package newscast

import (
	"fmt"
	"math"

	"peerscope/world/node"
	"peerscope/world/scenario"
)

// Sampler gives a node random peers from its own peer's cache. A protocol keeps it in its Env.
type Sampler struct{ local node.Local[gossiper] }

// Add puts Newscast on every peer, with caches of a size from 2 to MaxSize and
// one exchange a cycle. Call it before adding the nodes that it serves.
func Add(net *node.Network, traffic *node.Traffic, size int) Sampler {
	return AddEvery(net, traffic, size, 1)
}

// AddEvery is Add with one exchange in each period of up to 255 cycles, for a protocol that seldom draws
// a peer. With a period above 1, a newcomer greets its first contacts one in each turn, and not all as it joins.
func AddEvery(net *node.Network, traffic *node.Traffic, size, period int) Sampler {
	return Sampler{addLayer(net, traffic, size, period).Local()}
}

func addLayer(net *node.Network, traffic *node.Traffic, size, period int) *node.Layer[gossiper, message, env] {
	if size < 2 || size > MaxSize {
		panic(fmt.Sprintf("newscast: a cache holds 2 to %d entries, not %d", MaxSize, size))
	}
	if period < 1 || period > math.MaxUint8 {
		panic(fmt.Sprintf("newscast: a period is 1 to %d cycles, not %d", math.MaxUint8, period))
	}
	layer := node.Add[gossiper, message](net, &env{period: uint8(period)}, traffic)
	layer.Reserve(Words(size))
	layer.AllowCores()
	return layer
}

// Cost is what Add adds to a protocol's cost.
func Cost(c *scenario.Config, protocol string, size int) scenario.Cost {
	peers := float64(c.Peers)
	introductions := firstContacts * (48 + 12*size) // all in flight at the start
	each := scenario.Cost{Bytes: float64(48 + 8*Words(size) + introductions), Nanoseconds: float64(10 * size)}
	return each.Times(peers).Plus(c.Messages(protocol, 2*peers, 12*size))
}

// CostEvery is what AddEvery adds with a period above 1.
func CostEvery(c *scenario.Config, protocol string, size, period int) scenario.Cost {
	peers, share := float64(c.Peers), 1/float64(period)
	each := scenario.Cost{Bytes: float64(56 + 8*Words(size)), Nanoseconds: share * float64(10*size)}
	greetings := min(firstContacts, 2*c.Flight(protocol)) * float64(48+6*size) // in flight at the start
	return each.Plus(scenario.Cost{Bytes: greetings}).Times(peers).Plus(c.Messages(protocol, share*2*peers, 12*size))
}

// Entries returns the peer's cache, freshest first. The caller must not change or keep it.
func (s Sampler) Entries(h *node.Host) []Entry { return s.local.On(h).Entries(s.local.Words(h)) }

// Sample returns a random peer from the cache, or None while it is empty. The peer may have died.
func (s Sampler) Sample(h *node.Host) node.Peer {
	if entries := s.Entries(h); len(entries) > 0 {
		return entries[h.Rand().IntN(len(entries))].Peer()
	}
	return node.None
}

type gossiper struct {
	Cache
	// With a period above 1: the first contacts that it has yet to greet, and the turns since its last exchange.
	ungreeted, rested uint8
}

type env struct {
	Merger
	period uint8
}

type message struct{ reply bool }

type context = node.Context[message, env]

func (m *message) Describe(payload []uint64) (kind, detail string) { return Describe(m.reply, payload) }

// Describe names a request or a reply, for a trace.
func Describe(reply bool, payload []uint64) (kind, detail string) {
	kind = "gossip"
	if reply {
		kind = "gossip reply"
	}
	return kind, fmt.Sprint("entries: ", len(payload))
}

func (g *gossiper) Start(c *context) {
	contacts, n := g.Introductions(&c.Host)
	if c.Env.period > 1 {
		g.ungreeted, g.rested = uint8(n), uint8(c.Rand().IntN(int(c.Env.period)))
		return
	}
	for _, contact := range contacts[:n] {
		c.SendWith(contact, message{}, g.Ask(&c.Host, contact, 0))
	}
}

func (g *gossiper) Turn(c *context) {
	partner := node.None
	switch {
	case g.ungreeted > 0:
		g.ungreeted--
		partner = g.oldContacts[g.ungreeted]
	case g.rested+1 < c.Env.period:
		g.rested++
	default:
		partner, g.rested = g.Partner(&c.Host), 0
	}
	if partner != node.None {
		c.SendWith(partner, message{}, g.Ask(&c.Host, partner, 0))
	}
}

func (g *gossiper) Receive(c *context, from node.Peer, m *message) {
	if m.reply {
		g.Accept(&c.Host, &c.Env.Merger, from)
	} else {
		c.SendWith(from, message{reply: true}, g.Answer(&c.Host, &c.Env.Merger, 0))
	}
}
