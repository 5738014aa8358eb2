package overlay

import (
	"slices"

	"peerscope/world/node"
)

// Keeper is a protocol whose links are agreed by both ends. Each method is about one live peer's own state.
type Keeper interface {
	// Links appends the links that the peer holds, and returns its role.
	Links(into []Link, p node.Peer) ([]Link, Role)
	// Doubt says that a neighbour has failed to answer another protocol.
	Doubt(p, neighbour node.Peer)
}

// Linker is a protocol whose peers know of others, as in a routing table or a
// cache. Such links lead one way. The world finds the method by itself.
type Linker interface {
	// Neighbours appends the peers that a live peer links to, each once. They may have died.
	Neighbours(into []node.Peer, p node.Peer) []node.Peer
}

// source is one protocol's links.
type source struct {
	protocol string
	keeper   Keeper
	linker   Linker // nil unless they lead one way
	tiered   bool
	sampled  node.PerCore[[]Link] `clone:"drop"`
}

// oneWay makes a Keeper of a Linker, as if addresses came with a type and a capacity.
type oneWay struct {
	linker Linker
	peers  Population
	listed node.PerCore[[]node.Peer] `clone:"drop"`
}

func (o *oneWay) Links(into []Link, p node.Peer) ([]Link, Role) {
	return o.linksOf(into, p, o.listed.First())
}

func (o *oneWay) linksOf(into []Link, p node.Peer, listed *[]node.Peer) ([]Link, Role) {
	*listed = o.linker.Neighbours((*listed)[:0], p)
	for _, other := range *listed {
		if other != node.None && other != p && other.Slot() < o.peers.Slots() {
			into = append(into, Link{other, uint16(o.peers.Type(other)), o.peers.Grade(other), Leaf})
		}
	}
	return into, Leaf
}

func (*oneWay) Doubt(_, _ node.Peer) {}

// Building names the protocol whose links are provided next.
func (v *View) Building(protocol string) { v.building, v.beneath = protocol, nil }

// Uses notes that the protocol being built has another as a layer.
func (v *View) Uses(layer string) { v.beneath = append(v.beneath, layer) }

// Provide offers the links of the protocol being built. A tiered overlay has superpeers.
func (v *View) Provide(keeper Keeper, tiered bool) { v.add(&source{keeper: keeper, tiered: tiered}) }

// ProvideOneWay is Provide for a Linker.
func (v *View) ProvideOneWay(linker Linker) {
	v.add(&source{keeper: &oneWay{linker: linker, peers: v.peers}, linker: linker})
}

// add makes the links the overlay if the scenario names their protocol. If it names none, the
// first links are the overlay, until a protocol that is built on them has its own. Links that a balancer runs on stay.
func (v *View) add(s *source) {
	s.protocol, v.sources = v.building, append(v.sources, s)
	replaces := !v.inUse && slices.Contains(v.beneath, v.protocol)
	if s.protocol == v.wanted || v.wanted == "" && (!v.Exists() || replaces) {
		v.source = s
	}
}

// Of returns the view of one protocol's links, which need not be the overlay. It is empty if there are none.
func (v *View) Of(protocol string) *View {
	other := NewView(v.peers, protocol)
	for _, s := range v.sources {
		if s.protocol == protocol {
			other.source = s
		}
	}
	return other
}

// Protocols lists all that keep links, in the order in which they were built.
func (v *View) Protocols() []string {
	names := make([]string, len(v.sources))
	for i, s := range v.sources {
		names[i] = s.protocol
	}
	return names
}
