package dimexchange

import "peerscope/world"

// The slots scheme is ours, not the paper's. A superpeer and its leaves form a
// star. Leaves report their queues; a superpeer that hears a report asks the
// silent ones, trades with neighbouring stars, and fills the star's earliest
// service slots. In a flat overlay every peer is a star of one.
type stars struct {
	members []member     // by slot
	active  []world.Peer // the hubs that have a star to fill in this cycle
	// gathered holds the active hubs' knowledge of their stars, one after another.
	gathered []share
}

// member is a peer's own memory of its star.
type member struct {
	self, hub world.Peer
	// links is a digest of a hub's partners, to notice a change.
	links uint32
	// spoke is the last cycle in which the hub heard from it.
	spoke int32
	// activeIn is the last cycle in which it acted as a hub. Its star is then gathered[first:end].
	activeIn, first, end int32
	// expected is the queue that it will have next cycle if nothing arrives.
	expected int
}

func (b *Balancer) fillSlots() {
	b.members = world.Extend(b.members, b.w.Slots())
	b.active, b.gathered = b.active[:0], b.gathered[:0]
	for _, p := range b.w.Order() {
		b.report(p)
	}
	for _, hub := range b.active {
		b.gather(hub)
	}
	// Stars drawn in by a trade are filled too, but start no trades of their own.
	for i := range len(b.active) {
		b.tradeWithNeighbours(b.active[i])
	}
	for _, hub := range b.active {
		b.settle(hub)
	}
	for _, p := range b.w.Live() {
		b.members[p.Slot()].expected = max(0, b.w.QueueLength(p)-b.w.Capacity(p))
	}
}

// report: queues drain predictably, so a peer need speak only after an arrival or a change of links.
func (b *Balancer) report(p world.Peer) {
	m, links := &b.members[p.Slot()], b.w.Links(p)
	if m.self != p {
		*m = member{self: p}
	}
	changed := b.w.QueueLength(p) != m.expected || !b.settings.OnChange
	if !b.w.Tiered() || b.w.Role(p) != world.Leaf {
		digest := uint32(0)
		for _, l := range b.partnersOf(p) {
			digest += uint32(l.Peer)
		}
		if changed || digest != m.links {
			b.activate(p)
		}
		m.hub, m.links = p, digest
		return
	}
	if len(links) == 0 || !changed && links[0].Peer == m.hub {
		return
	}
	if hub := links[0]; b.net.Tell(p, hub) {
		m.hub, m.spoke = hub.Peer, int32(b.w.Cycle())
		b.activate(hub.Peer)
	}
}

// activate reports whether the hub was idle until now.
func (b *Balancer) activate(hub world.Peer) bool {
	m := &b.members[hub.Slot()]
	if m.self != hub {
		*m = member{self: hub}
	}
	if m.activeIn == int32(b.w.Cycle()) {
		return false
	}
	m.activeIn = int32(b.w.Cycle())
	b.active = append(b.active, hub)
	return true
}

// gather lists the hub first, then each leaf that has reported or now answers.
func (b *Balancer) gather(hub world.Peer) {
	m := &b.members[hub.Slot()]
	m.first = int32(len(b.gathered))
	b.gathered = append(b.gathered, b.shareOf(hub))
	for i := len(b.w.Links(hub)) - 1; i >= 0 && b.w.Tiered(); i-- {
		l := b.w.Links(hub)[i]
		if l.Role() != world.Leaf {
			continue
		}
		leaf := &b.members[l.Peer.Slot()]
		if leaf.self == l.Peer && leaf.hub == hub && leaf.spoke == m.activeIn || b.net.Ask(hub, l) {
			b.gathered = append(b.gathered, b.shareOf(l.Peer))
		}
	}
	m.end = int32(len(b.gathered))
}

func (b *Balancer) star(hub world.Peer) []share {
	m := &b.members[hub.Slot()]
	return b.gathered[m.first:m.end]
}

func (b *Balancer) tradeWithNeighbours(hub world.Peer) {
	for _, l := range b.partnersOf(hub) {
		if !b.net.Ask(hub, l) {
			continue
		}
		if b.activate(l.Peer) {
			b.gather(l.Peer)
		}
		b.trade(b.star(hub), b.star(l.Peer))
	}
}

// trade shares two stars' requests by their capacities.
func (b *Balancer) trade(giver, taker []share) {
	if !b.settings.StarTrades {
		giver, taker = giver[:1], taker[:1]
	}
	mine, theirs := sum(giver), sum(taker)
	n := (mine.length*theirs.capacity - theirs.length*mine.capacity) / (mine.capacity + theirs.capacity)
	if n < 0 {
		giver, taker, mine, n = taker, giver, theirs, -n
	}
	if n == 0 {
		return
	}
	fill(giver, mine.length-n)
	for i := 1; i < len(giver) && giver[0].length < n; i++ {
		b.collect(&giver[0], &giver[i])
	}
	b.hand(&giver[0], &taker[0], min(n, giver[0].length))
}

// settle moves a star's requests, through its hub, to the earliest slots.
func (b *Balancer) settle(hub world.Peer) {
	star := b.star(hub)
	fill(star, sum(star).length)
	for i := range star[1:] {
		b.collect(&star[0], &star[1+i])
	}
	for i, leaf := range star[1:] {
		b.hand(&star[0], &star[1+i], min(leaf.target-leaf.length, star[0].length))
	}
}

// collect asks a leaf for what it holds beyond its target.
func (b *Balancer) collect(hub, leaf *share) {
	if leaf.length > leaf.target && b.net.Insist(hub.peer, leaf.peer) {
		b.hand(leaf, hub, leaf.length-leaf.target)
	}
}

func (b *Balancer) hand(from, to *share, n int) {
	if n > 0 && b.give(from.peer, to.peer, n) {
		from.length -= n
		to.length += n
	}
}
