package vservers

import (
	"slices"

	"peerscope/chord"
	"peerscope/world"
)

// Join gives a newcomer its servers, each of which takes part of a range. One
// that steers gets a single empty server, and must ask for its ranges.
func (b *Balancer) Join(p world.Peer) {
	b.addHost(p)
	if len(b.w.Live()) == 1 {
		// The objects' publishers store them again with the first peer to return.
		b.attach(b.circle.successor(0), p)
	}
	// A newcomer's draws must not shift the next one's, however many it makes.
	r := b.idRand.Split()
	if b.settings.Steer {
		for b.host(p).servers == 0 {
			b.addServer(b.gapAfter(chord.ID(r.Uint64())), p)
		}
		b.nodes.Post(p, 0, message{kind: joined})
		return
	}
	for int(b.host(p).servers) < b.settings.Servers {
		b.addServer(chord.ID(r.Uint64()), p)
	}
}

// gapAfter returns the first unused identifier after the server that holds a key.
func (b *Balancer) gapAfter(key chord.ID) chord.ID {
	s := b.server(b.circle.successor(key))
	for b.server(s.next).id == s.id+1 {
		s = b.server(s.next)
	}
	return s.id + 1
}

// addServer gives a peer a server at an identifier, unless there is one already.
func (b *Balancer) addServer(id chord.ID, p world.Peer) {
	if whole := b.circle.successor(id); b.server(whole).id != id {
		b.movedByChurn += b.move(b.split(whole, id), p)
	}
}

// Leave gives a leaver's ranges to their successors. After a crash these restore
// the objects from replicas, which moves as much as a graceful hand-over.
func (b *Balancer) Leave(p world.Peer, _ bool) {
	b.abandonTransfer(p, b.w.Network().Now())
	for _, i := range slices.Backward(b.serversOf(p)) {
		if b.circle.len() == 1 {
			b.passOnLastServer(i, p)
		} else {
			b.movedByChurn += b.move(i, b.server(b.server(i).next).host)
			b.mergeIntoNext(i)
		}
	}
	*b.host(p) = host{}
}

// passOnLastServer gives it to any other peer, or leaves it without a host if there is none.
func (b *Balancer) passOnLastServer(last int32, leaver world.Peer) {
	b.detach(last)
	if i := slices.IndexFunc(b.w.Live(), func(p world.Peer) bool { return p != leaver }); i >= 0 {
		b.attach(last, b.w.Live()[i])
	}
}
