package vservers

import "peerscope/world"

// auditCycles is how often each peer's servers are recounted from the objects.
const auditCycles = 1000

// Check compares the peers' accounts with the table in every cycle, and audits
// a few peers in turn. A server is also audited whenever it is transferred.
func (b *Balancer) Check() {
	if len(b.w.Live()) == 0 {
		return
	}
	b.checkAccounts()
	every := min(auditCycles, len(b.hosts))
	for slot := b.w.Cycle() % every; slot < len(b.hosts); slot += every {
		if p := b.w.PeerAt(slot); p != world.None {
			b.auditHost(p)
		}
	}
}

func (b *Balancer) violate(format string, args ...any) { b.w.Violate(name, format, args...) }

func (b *Balancer) checkAccounts() {
	load, arc, servers := int64(0), uint64(0), 0
	for i := range b.hosts {
		h := &b.hosts[i]
		load, arc, servers = load+h.load, arc+h.arc, servers+int(h.servers)
	}
	if load != b.objects.weight {
		b.violate("the peers hold a load of %d, but the objects weigh %d", load, b.objects.weight)
	}
	if arc != 0 || servers != b.circle.len() { // the whole circle is 2^64, which wraps to 0
		b.violate("the peers' %d ranges do not add up to the circle's %d", servers, b.circle.len())
	}
}

func (b *Balancer) auditHost(p world.Peer) {
	var load int64
	for _, i := range b.serversOf(p) {
		s := b.server(i)
		if s.host != p {
			b.violate("%v lists server %x, whose host is %v", p, s.id, s.host)
			return
		}
		b.auditServer(i)
		load += s.load
	}
	if load != b.host(p).load {
		b.violate("%v counts a load of %d, but its servers have %d", p, b.host(p).load, load)
	}
}

// auditServer demands that the next range starts where this one ends, which for
// all servers together means that they cover the circle exactly once.
func (b *Balancer) auditServer(i int32) {
	s := b.server(i)
	if from := b.circle.from(s.next); from != s.id {
		b.violate("a range ends at %x, but the next starts at %x", s.id, from)
	}
	if load := b.objects.weigh(b.circle.from(i), s.id); load != s.load {
		b.violate("server %x has a load of %d, but its range holds %d", s.id, s.load, load)
	}
}
