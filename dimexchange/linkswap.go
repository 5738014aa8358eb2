package dimexchange

import "peerscope/world"

// flatOverlay is the overlay of Mycoload's predecessor: a random graph whose
// peers swap links until their neighbours are of their own type.
type flatOverlay struct {
	w        *world.World
	settings *Settings
	net      *world.Net
	rand     *world.Rand
}

func newFlatOverlay(w *world.World, s *Settings) *flatOverlay {
	return &flatOverlay{w, s, w.TopologyNet(), w.Stream("link-swap")}
}

func (f *flatOverlay) step() {
	// Everyone who starts together must see itself as unlinked, or the later ones would add no links.
	var newcomers []world.Peer
	for _, p := range f.w.Order() {
		if len(f.w.Links(p)) == 0 {
			newcomers = append(newcomers, p)
		}
	}
	for _, p := range newcomers {
		f.join(p)
	}
	for _, p := range f.w.Order() {
		if links := f.w.Links(p); len(links) > 0 {
			f.visit(p, links[f.rand.IntN(len(links))])
		}
	}
}

// join links an unlinked peer to random contacts, half the mean degree of them.
func (f *flatOverlay) join(p world.Peer) {
	for range (f.settings.Degree + f.rand.IntN(2)) / 2 {
		if contact := f.w.Contact(p, f.rand); contact != world.None {
			f.net.Connect(p, contact)
		}
	}
}

// visit is the swap rule: a asks its neighbour b for a peer c, and trades the
// link to b for one to c if c is of a's type or b is not. The number of
// same-type links never falls. A dead neighbour is replaced from the contacts.
func (f *flatOverlay) visit(a world.Peer, b world.Link) {
	if !f.net.Tell(a, b) {
		if contact := f.w.Contact(a, f.rand); contact != world.None && len(f.w.Links(a)) < f.settings.Degree/2 {
			f.net.Connect(a, contact)
		}
		return
	}
	if !f.settings.LinkSwap || !f.net.Send(b.Peer, a) {
		return
	}
	offered := f.w.Links(b.Peer)
	c, kind := offered[f.rand.IntN(len(offered))], uint16(f.w.Type(a))
	if c.Peer != a && !f.w.Linked(a, c.Peer) && (c.Type == kind || b.Type != kind) && f.net.Connect(a, c.Peer) {
		f.net.Disconnect(a, b.Peer)
	}
}
