package world

// Role is a peer's rank in the overlay. Any role above Leaf is a superpeer;
// the overlay's protocol gives the numbers their meaning.
type Role uint8

// Leaf is the role of every newcomer, and of all peers in a flat overlay.
const Leaf Role = 0

// Link is one end of a connection, with what its holder was last told about
// the peer at the other end. That peer may have died or hung up since.
type Link struct {
	Peer     Peer
	Type     uint16
	Capacity uint8
	state    uint8
}

// hungUp marks a link whose other end was closed without word. The holder
// finds out when it next uses the link.
const hungUp = 0x80

// Role returns the role that the neighbour last announced.
func (l Link) Role() Role { return Role(l.state &^ hungUp) }

type overlay struct {
	links        linkTable
	claimed      bool
	tiered       bool
	linksChanged bool
	census
}

// ClaimOverlay gives the links to the calling protocol, unless an earlier one
// has them. A tiered overlay has superpeers.
func (w *World) ClaimOverlay(tiered bool) bool {
	if w.claimed {
		return false
	}
	w.links.lists = Table[linkList](len(w.ids))
	w.claimed, w.tiered, w.linksChanged = true, tiered, true
	return true
}

// HasOverlay reports whether any protocol keeps links.
func (w *World) HasOverlay() bool { return w.claimed }

// Tiered reports whether the overlay has superpeers.
func (w *World) Tiered() bool { return w.tiered }

// Role returns a peer's own role.
func (w *World) Role(p Peer) Role { return w.traits[p.Slot()].role }

// Links returns a peer's links. The slice is valid until they next change.
func (w *World) Links(p Peer) []Link { return w.links.of(p.Slot()) }

// Card returns the link by which others would know p now.
func (w *World) Card(p Peer) Link {
	t := w.traits[p.Slot()]
	return Link{p, t.kind, t.capacity, uint8(t.role)}
}

// Open reports whether both ends of a link exist. It is for observers and checkers.
func (w *World) Open(l Link) bool { return l.state&hungUp == 0 && w.Alive(l.Peer) }

// Linked reports whether p holds a link to other.
func (w *World) Linked(p, other Peer) bool { return w.linkIndex(p, other) >= 0 }

func (w *World) linkIndex(p, other Peer) int {
	for i, l := range w.Links(p) {
		if l.Peer == other {
			return i
		}
	}
	return -1
}

// Connect links two peers by a request and a reply, which carry their cards.
func (n *Net) Connect(p, other Peer) bool {
	if p == other || !n.Insist(p, other) || !n.Insist(other, p) {
		return false
	}
	n.w.holdLink(p, other)
	n.w.holdLink(other, p)
	n.w.linksChanged = true
	return true
}

func (w *World) holdLink(p, other Peer) {
	if i := w.linkIndex(p, other); i >= 0 {
		w.Links(p)[i] = w.Card(other)
	} else {
		w.links.add(p.Slot(), w.Card(other))
	}
}

// Disconnect closes p's link to other, and tells other in one message.
func (n *Net) Disconnect(p, other Peer) {
	if n.Send(p, other) {
		n.w.dropLink(other, p)
	}
	n.w.HangUp(p, other)
}

// HangUp closes p's link to other without a message, as after a failed one.
func (w *World) HangUp(p, other Peer) {
	w.dropLink(p, other)
	if !w.Alive(other) {
		return
	}
	if i := w.linkIndex(other, p); i >= 0 {
		w.Links(other)[i].state |= hungUp
	}
}

func (w *World) dropLink(p, other Peer) {
	if i := w.linkIndex(p, other); i >= 0 {
		links := w.Links(p)
		links[i] = links[len(links)-1]
		w.links.cut(p.Slot(), len(links)-1)
		w.linksChanged = true
	}
}

// Tell sends a message over a link, insisting. If it fails, or the other end
// has hung up, p hangs up too.
func (n *Net) Tell(p Peer, l Link) bool {
	if n.Insist(p, l.Peer) && l.state&hungUp == 0 {
		return true
	}
	n.w.HangUp(p, l.Peer)
	return false
}

// Ask is a question by Tell, and its answer.
func (n *Net) Ask(p Peer, l Link) bool { return n.Tell(p, l) && n.Insist(l.Peer, p) }

// Heartbeat sends a message over each of p's links and hangs up those that fail.
// It returns how many did.
func (n *Net) Heartbeat(p Peer) (failed int) {
	links := n.w.Links(p)
	for i := len(links) - 1; i >= 0; i-- {
		if !n.Tell(p, links[i]) {
			links = n.w.Links(p)
			failed++
		}
	}
	return failed
}

// Announce gives p a role and tells each neighbour. A link that fails is hung up.
func (n *Net) Announce(p Peer, role Role) {
	w := n.w
	w.traits[p.Slot()].role = role
	n.Heartbeat(p)
	for _, l := range w.Links(p) {
		w.holdLink(l.Peer, p)
	}
}

// SayGoodbye closes all of a graceful leaver's links.
func (n *Net) SayGoodbye(p Peer) {
	for links := n.w.Links(p); len(links) > 0; links = n.w.Links(p) {
		n.Disconnect(p, links[len(links)-1].Peer)
	}
}
