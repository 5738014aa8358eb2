// Package overlay is the view of whichever protocol keeps links between the
// peers. Observers draw, export and measure it, and a node may use its own peer's part.
// It also names the services that one protocol can offer another.
package overlay

import (
	"slices"

	"peerscope/world/node"
)

// Role is a peer's rank in the overlay. Any role above Leaf is a superpeer;
// the overlay's protocol gives the numbers their meaning.
type Role uint8

// Leaf is the role of every newcomer, and of all peers in a flat overlay.
const Leaf Role = 0

// Link is one end of a connection, with what its holder was last told about
// the peer at the other end. That peer may have died or hung up since.
type Link struct {
	Peer     node.Peer
	Type     uint16
	Capacity uint8 // the peer's Grade
	role     Role
}

// Card returns the link by which others know the host in a role.
func Card(h *node.Host, role Role) Link { return Link{h.Self(), uint16(h.Type()), h.Grade(), role} }

// Role returns the role that the neighbour last announced.
func (l Link) Role() Role { return l.role }

// As returns the link with another role.
func (l Link) As(role Role) Link {
	l.role = role
	return l
}

// Word packs a link for a payload.
func (l Link) Word() uint64 {
	return uint64(l.Peer) | uint64(l.Type)<<32 | uint64(l.Capacity)<<48 | uint64(l.role)<<56
}

// LinkOf is the inverse of Word.
func LinkOf(word uint64) Link {
	return Link{node.Peer(word), uint16(word >> 32), uint8(word >> 48), Role(word >> 56)}
}

// Population is what the view needs to know of the peers.
type Population interface {
	Alive(p node.Peer) bool
	Type(p node.Peer) int
	Grade(p node.Peer) uint8
	Live() []node.Peer
	Slots() int
	PeerAt(slot int) node.Peer
}

// View is a world's overlay. It is empty until a protocol provides one.
type View struct {
	peers Population
	// The source is the overlay's, and sources are those of all protocols that keep links.
	*source
	sources []*source

	wanted   string   // the protocol that the scenario names, or ""
	building string   // the protocol being built
	beneath  []string // its layers
	inUse    bool     // some protocol's nodes have been given the Neighbours

	// Scratch space: a peer's links, those of a link's far end, and the census's tables.
	links, theirs []Link      `clone:"drop"`
	groups        groups      `clone:"drop"`
	leaves        []node.Peer `clone:"drop"`
}

// NewView returns an empty view, which will show the wanted protocol's links or, if that is "", the first.
func NewView(peers Population, wanted string) *View {
	return &View{peers: peers, source: &source{}, wanted: wanted}
}

// Exists reports whether any protocol keeps links.
func (v *View) Exists() bool { return v.keeper != nil }

// Protocol names the one whose links these are.
func (v *View) Protocol() string { return v.protocol }

// Tiered reports whether the overlay has superpeers.
func (v *View) Tiered() bool { return v.tiered }

// OneWay reports whether the links are a Linker's, of which the far end need not know.
func (v *View) OneWay() bool { return v.linker != nil }

func (v *View) read(into *[]Link, p node.Peer) (role Role) {
	*into = (*into)[:0]
	if v.keeper != nil && v.peers.Alive(p) {
		*into, role = v.keeper.Links(*into, p)
	}
	return role
}

// Links returns a copy of the links that a peer holds.
func (v *View) Links(p node.Peer) []Link {
	v.read(&v.links, p)
	return slices.Clone(v.links)
}

// Role returns a peer's own role.
func (v *View) Role(p node.Peer) Role {
	if v.OneWay() {
		return Leaf
	}
	return v.read(&v.theirs, p)
}

// Open reports whether the other end of a link of p's is alive and, unless links lead one way, holds it too.
func (v *View) Open(p node.Peer, l Link) bool {
	if v.OneWay() {
		return v.peers.Alive(l.Peer)
	}
	v.read(&v.theirs, l.Peer)
	return slices.ContainsFunc(v.theirs, func(back Link) bool { return back.Peer == p })
}

// Degrees counts, by slot, the links that each peer holds, and the one-way links that lead to it.
func (v *View) Degrees() []int {
	degrees := make([]int, v.peers.Slots())
	for _, p := range v.peers.Live() {
		v.read(&v.links, p)
		degrees[p.Slot()] += len(v.links)
		for _, l := range v.links {
			if v.OneWay() && v.peers.Alive(l.Peer) {
				degrees[l.Peer.Slot()]++
			}
		}
	}
	return degrees
}

// Neighbours returns the service that nodes may keep in their Env. The overlay must exist.
func (v *View) Neighbours() Neighbours {
	v.inUse = true
	return Neighbours{v.source, v.tiered}
}
