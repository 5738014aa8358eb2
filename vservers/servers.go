package vservers

import (
	"slices"

	"peerscope/chord"
	"peerscope/internal/hugepage"
	"peerscope/world"
)

// host is a peer's account of its servers.
type host struct {
	peer     world.Peer // None in a free slot
	servers  int32
	load     int64
	arc      uint64 // the length of its ranges, in 2^-64 of the circle
	capacity float32
	mean     float32 // utilization of all peers, as this one believes; 0 until it has heard
}

func (b *Balancer) host(p world.Peer) *host { return &b.hosts[p.Slot()] }
func (b *Balancer) server(i int32) *server  { return &b.circle.servers[i] }

// owner returns the peer that holds a key.
func (b *Balancer) owner(key chord.ID) world.Peer { return b.server(b.circle.successor(key)).host }

func (b *Balancer) serversOf(p world.Peer) []int32 { return b.hosted[p.Slot()] }

// setUp gives every peer its servers at random identifiers, with their objects.
func (b *Balancer) setUp() {
	peers := slices.Repeat(b.w.Live(), b.settings.Servers)
	world.Shuffle(b.idRand, peers)
	ids := make([]chord.ID, len(peers))
	for i := range ids {
		ids[i] = chord.ID(b.idRand.Uint64())
	}
	slices.Sort(ids)
	b.circle = newCircle(slices.Compact(ids), int(b.settings.expectedServers()*float64(len(b.w.Live()))))
	b.placeFirstObjects()
	// The first lists share one table, for the sake of huge pages. A list that outgrows its part moves out.
	room := b.settings.Servers * 4 / 3
	lists := hugepage.Make[int32](room * len(b.w.Live()))
	for i, p := range b.w.Live() {
		b.addHost(p)
		b.hosted[p.Slot()] = lists[i*room:][:0:room]
	}
	for i := 0; i < b.circle.len() && !b.w.Interrupted(); i++ {
		b.attach(int32(i), peers[i])
	}
}

func (b *Balancer) addHost(p world.Peer) {
	b.hosts, b.hosted, b.sending = world.Grow(b.hosts, p), world.Grow(b.hosted, p), world.Grow(b.sending, p)
	*b.host(p) = host{peer: p, capacity: float32(b.w.Rate(p))}
}

// addLoad changes a peer's load, and wakes it if that passes the scheme's alarm.
func (b *Balancer) addLoad(p world.Peer, load int64) {
	h := b.host(p)
	h.load += load
	if load <= 0 || b.scheme == nil || b.scheme.alarm == nil {
		return
	}
	alarm := b.level(h, b.scheme.alarm(b.env, h))
	if float64(h.load) > alarm && float64(h.load-load) <= alarm {
		b.alarmed = append(b.alarmed, p)
	}
}

// list and unlist keep a peer's list of servers. They leave its load alone.
func (b *Balancer) list(i int32, p world.Peer) {
	b.server(i).host, b.hosted[p.Slot()] = p, append(b.serversOf(p), i)
	b.host(p).servers++
}

func (b *Balancer) unlist(i int32) {
	p := b.server(i).host
	list := b.serversOf(p)
	last := len(list) - 1
	at := last // a leaver's servers go from the end
	for list[at] != i {
		at--
	}
	list[at], b.hosted[p.Slot()] = list[last], list[:last]
	b.host(p).servers--
}

func (b *Balancer) attach(i int32, p world.Peer) {
	b.list(i, p)
	b.host(p).arc += b.circle.length(i)
	b.addLoad(p, b.server(i).load)
}

func (b *Balancer) detach(i int32) {
	s := b.server(i)
	b.unlist(i)
	b.host(s.host).arc -= b.circle.length(i)
	b.addLoad(s.host, -s.load)
}

// move gives a server, with its objects, to a peer. It returns the load that changed hosts.
func (b *Balancer) move(i int32, to world.Peer) int64 {
	if b.server(i).host == to {
		return 0
	}
	b.detach(i)
	b.attach(i, to)
	return b.server(i).load
}

// split makes the front of a server's range, up to a key, a new server on the same peer.
func (b *Balancer) split(whole int32, key chord.ID) int32 {
	i := b.circle.insert(key)
	front, rest := b.server(i), b.server(whole)
	front.load, front.movedIn = b.objects.weigh(b.circle.from(i), key), rest.movedIn
	rest.load -= front.load
	b.list(i, rest.host)
	return i
}

// mergeIntoNext removes a server, and gives its range to the next, which must be another on the same peer.
func (b *Balancer) mergeIntoNext(i int32) {
	s := b.server(i)
	b.server(s.next).load += s.load
	b.unlist(i)
	b.circle.remove(i)
}
