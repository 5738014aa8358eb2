// Package myconet is the superpeer overlay of Mycoload (Valetto, Snyder, Dubois,
// Di Nitto and Calcavecchia): peers of one service type gather as biomass
// around high-capacity hyphae, which link the clusters into one network.
//
// The defaults are the paper's rules. The switches in plus.go are ours.
package myconet

import (
	"slices"

	"peerscope/world"
)

// Settings is the [myconet] table of a scenario.
type Settings struct {
	SameLinks     int `key:"same_links" range:"1..64" live:"true" help:"C_S: links that a hypha wants to hyphae of its own type."`
	OtherLinks    int `key:"other_links" range:"1..64" live:"true" help:"C_O: links that a hypha wants to hyphae of other types."`
	BiomassFactor int `key:"biomass_factor" range:"1..16" live:"true" help:"B_S, the biomass that a hypha wants, is its capacity times this. The paper has 1."`
	Cache         int `key:"cache" range:"4..64" help:"Entries in each peer's Newscast cache."`

	MeetByType bool `key:"meet_by_type" live:"true" help:"Ours: a peer that sees its own type in gossip joins that cluster, or has the two hyphae link. Replaces matchmaking and the search by random links."`
	SpotPairs  bool `key:"spot_pairs" live:"true" help:"Ours: a peer that sees two extending hyphae of one type in gossip introduces them."`
	Forage     bool `key:"forage" live:"true" help:"Ours: a peer that has just found itself alone gossips several times a cycle."`
	QuietLinks bool `key:"quiet_links" live:"true" help:"Ours: links carry a heartbeat every 10 cycles instead of every cycle. Changes are announced at once either way."`
	LazyGossip bool `key:"lazy_gossip" live:"true" help:"Ours: a peer whose cluster links have settled, and that is not extending, gossips every fourth cycle."`
}

// Spec registers the protocol.
var Spec = world.Define("myconet", "Superpeer overlay that clusters peers by service type",
	Settings{SameLinks: 5, OtherLinks: 3, BiomassFactor: 1, Cache: 20}, build).ByDefault()

// The protocol states, as the world's roles.
const (
	Biomass world.Role = iota
	Extending
	Branching
	Immobile
)

// RoleName returns a state's name.
func RoleName(r world.Role) string {
	return [...]string{"biomass", "extending", "branching", "immobile"}[r]
}

// Overlay is the running protocol. Its links are the world's.
type Overlay struct {
	w        *world.World
	settings *Settings
	net      *world.Net
	rand     *world.Rand
	gossip   newscast
	peers    []peerState
	scratch  []world.Link
	matches  []world.Link

	hyphae, immobile *world.Gauge
}

type peerState struct {
	surveyed uint32 // digest of the links at the last survey
	cluster  uint32 // digest of the same-type links
	changed  int32  // the cycle in which that last changed
	recent   firings
}

func build(w *world.World, s *Settings) (world.Protocol, error) {
	w.ClaimOverlay(true)
	o := &Overlay{
		w: w, settings: s, net: w.TopologyNet(), rand: w.Stream("myconet"),
		gossip: newNewscast(w, s.Cache), peers: world.Table[peerState](w.Slots()),
		hyphae:   w.Gauge("myconet_hyphae", "Share of peers that are hyphae."),
		immobile: w.Gauge("myconet_immobile", "Share of peers that are immobile hyphae."),
	}
	for _, p := range w.Live() {
		o.Join(p)
	}
	return o, nil
}

// Join starts a newcomer as unlinked biomass.
func (o *Overlay) Join(p world.Peer) {
	o.peers = world.Grow(o.peers, p)
	o.peers[p.Slot()] = peerState{changed: int32(o.w.Cycle())}
	o.gossip.join(p)
}

// Leave lets a graceful leaver close its links.
func (o *Overlay) Leave(p world.Peer, graceful bool) {
	if graceful {
		o.net.SayGoodbye(p)
	}
}

// Step gives each peer a turn: heartbeats, gossip, then its state's rules.
func (o *Overlay) Step() {
	o.gossip.draw = o.rand.Uint64()
	for batch := range slices.Chunk(o.w.Order(), world.WarmBatch) {
		var rounds [world.WarmBatch]int
		gossipers := make([]world.Peer, 0, world.WarmBatch)
		for i, p := range batch {
			if o.heartbeatDue(p) && o.net.Heartbeat(p) > 0 {
				o.record(p, LoseLink)
			}
			if rounds[i] = o.gossipRounds(p); rounds[i] > 0 {
				gossipers = append(gossipers, p)
			}
		}
		if len(o.peers) >= world.WarmFrom {
			o.gossip.warm(gossipers)
		}
		for i, p := range batch {
			o.gossipTurn(p, rounds[i])
			if o.w.Role(p) == Biomass {
				o.stepBiomass(p)
			} else {
				o.stepHypha(p)
			}
		}
	}
}

// Observe counts the states.
func (o *Overlay) Observe() {
	var inRole [Immobile + 1]float64
	for _, p := range o.w.Live() {
		inRole[o.w.Role(p)]++
	}
	live := float64(len(o.w.Live())) // with nobody alive, the shares are Missing
	o.hyphae.Set((live - inRole[Biomass]) / live)
	o.immobile.Set(inRole[Immobile] / live)
}
