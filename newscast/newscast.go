// Package newscast is the peer sampling service of Jelasity, Kowalczyk and van
// Steen: each peer swaps caches with a random entry of its own, and both keep
// the freshest entries.
//
// Spec runs it as a protocol, from which others' nodes draw random peers, and Add as one protocol's private layer.
// A protocol that decides for itself when to gossip, as Myconet does, keeps a
// Cache in its node and carries the two messages among its own.
package newscast

import (
	"slices"

	"peerscope/world/node"
)

// MaxSize is the largest cache.
const MaxSize = 64

const (
	firstContacts = 4
	// An entry expires after so many cycles and round trips. Where there are too
	// few peers to crowd out the dead, gossip would hand them round for ever.
	staleCycles, staleRoundTrips = 32, 4
)

// Words is the row that a node must reserve for a cache of a size: its own
// entry, then the others, freshest first.
func Words(size int) int { return 1 + size }

// oldContactOdds says that one exchange in so many goes to one of the peer's
// first contacts, which is our rule. Caches forget the far side of a partition,
// and small ones fall into islands by themselves. First contacts join them again.
func oldContactOdds(size int) int { return min(64, 1+size*size/4) }

// Cache is a peer's gossip state, beside its row of words.
type Cache struct {
	count uint8
	// seeking is how many more contacts a peer that had lost everyone will ask for.
	// With only one each, such peers would form several islands.
	seeking uint8
	// asked is the last partner, until the cache changes.
	asked node.Peer
	// awaited is a partner whose answer is due in the cycle before overdue.
	awaited node.Peer
	overdue uint32
	// oldContacts are several, since with one each the peers would often fall into islands.
	oldContacts [firstContacts]node.Peer
}

// Entries returns the cache, freshest first. Row is the node's words.
func (c *Cache) Entries(row []uint64) []Entry { return node.Cast[Entry](row)[1:][:c.count] }

// Introductions returns the peers that a newcomer first gossips with. They come from the bootstrap service.
func (c *Cache) Introductions(h *node.Host) (contacts [firstContacts]node.Peer, n int) {
	for range firstContacts {
		contact := h.Contact()
		if contact != node.None && !slices.Contains(contacts[:n], contact) {
			contacts[n] = contact
			n++
		}
	}
	c.oldContacts = contacts
	return contacts, n
}

// Partner chooses whom to gossip with, or returns None.
func (c *Cache) Partner(h *node.Host) node.Peer {
	c.forgetSilent(h)
	entries, size := c.Entries(h.Words()), len(h.Words())-1
	switch {
	case len(entries) == 0:
		c.seeking = firstContacts - 1
		return h.Contact()
	case c.seeking > 0:
		c.seeking--
		return h.Contact()
	case h.Rand().IntN(oldContactOdds(size)) != 0:
		return entries[h.Rand().IntN(len(entries))].Peer()
	case len(entries) < size-1: // the few survivors of a mass failure may know only each other
		return h.Contact()
	}
	return c.oldContact(h)
}

// oldContact returns one of the first contacts.
func (c *Cache) oldContact(h *node.Host) node.Peer {
	known := slices.Index(c.oldContacts[:], node.None)
	if known < 0 {
		known = firstContacts
	}
	old := c.oldContacts[h.Rand().IntN(known)]
	if old == node.None {
		return h.Contact()
	}
	return old
}

// forgetSilent removes a partner that has not answered.
func (c *Cache) forgetSilent(h *node.Host) {
	if c.awaited != node.None && uint32(h.Now().Cycle()) >= c.overdue {
		if i := slices.IndexFunc(c.Entries(h.Words()), func(e Entry) bool { return e.Peer() == c.awaited }); i >= 0 {
			c.Forget(h, i)
		} else if slices.Contains(c.oldContacts[:], c.awaited) {
			// It may be dead, so another must stand in. It may be only cut off, so it is kept.
			c.seeking = max(c.seeking, 1)
		}
		c.awaited = node.None
	}
}

// received returns the sender's entry and its cache, with their times moved to the receiver's
// clock. Every flight counts as equally long. Otherwise near peers, and those whose
// clocks agree, would seem fresher to each other, and would keep parting from the rest.
func received(h *node.Host) []Entry {
	theirs := node.Cast[Entry](h.Payload())
	if shift := stamp(h.Now()-h.RoundTrip()/2) - stamp(h.Sent()); shift != 0 {
		for i := range theirs {
			theirs[i] += shift
		}
	}
	return theirs
}

// Forget removes an entry.
func (c *Cache) Forget(h *node.Host, index int) {
	entries := c.Entries(h.Words())
	copy(entries[index:], entries[index+1:])
	c.count--
}

// Ask returns the payload of a request to a partner: the peer's own entry, and its cache.
func (c *Cache) Ask(h *node.Host, partner node.Peer, tag Tag) []uint64 {
	c.asked = partner
	if c.awaited == node.None {
		c.awaited, c.overdue = partner, uint32((h.Now()+h.RoundTrip()).Cycle()+1)
	}
	row := h.Words()
	row[0] = uint64(issue(h, tag))
	return row[:1+c.count]
}

// Answer merges a request into the cache. It returns the payload of the reply,
// which is the asker's new cache and lasts until the merger is next used.
func (c *Cache) Answer(h *node.Host, m *Merger, tag Tag) []uint64 {
	reply := c.merge(h, m, received(h))
	reply[0] = issue(h, tag)
	return node.Cast[uint64](reply)
}

// Accept takes a reply as it is, unless the cache has changed since the request.
func (c *Cache) Accept(h *node.Host, m *Merger, from node.Peer) {
	if from == c.awaited {
		c.awaited = node.None
	}
	if theirs := received(h); from == c.asked {
		c.store(h, theirs[0], theirs[1:])
	} else {
		c.merge(h, m, theirs)
	}
}

// merge keeps the sender's entry and the freshest of both caches. It returns the latter, after a spare word.
func (c *Cache) merge(h *node.Host, m *Merger, theirs []Entry) []Entry {
	row := h.Words()
	merged := m.parts.On(h).merge(c.Entries(row), theirs[1:], len(row)-2, h.Self(), theirs[0].Peer(), h.Now())
	c.store(h, theirs[0], merged[1:])
	return merged
}

// store sorts the partner's entry in by its age, and drops those that have expired. Ties may be out of order, which costs nothing.
func (c *Cache) store(h *node.Host, partner Entry, rest []Entry) {
	c.count, c.asked = uint8(1+len(rest)), node.None
	entries, at, now := c.Entries(h.Words()), 0, h.Now()
	for age := partner.age(now); at < len(rest) && rest[at].age(now) < age; at++ {
		entries[at] = rest[at]
	}
	entries[at] = partner
	copy(entries[at+1:], rest[at:])
	for stale := staleCycles*node.Cycle + staleRoundTrips*h.RoundTrip(); c.count > 1 && entries[c.count-1].age(now) >= stale; {
		c.count--
	}
}
