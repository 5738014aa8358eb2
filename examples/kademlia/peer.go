package main

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"sort"

	"peerscope/world/node"
	"peerscope/world/overlay"
)

type kind uint8

const (
	start kind = iota // a lookup, for the peer's own user or for another layer
	findNode
	nodes // the answer, with contacts as its payload
	ping  // key is a contact that would replace the receiver
	pong
)

func (k kind) String() string { return [...]string{"start", "find node", "nodes", "ping", "pong"}[k] }

type message struct {
	kind        kind
	ticket      node.Ticket
	lookup      int // its place among the asker's
	sender, key id
	done        node.Callback
}

type peer struct {
	table
	tickets   node.Tickets
	lookups   []lookup
	refreshes int // lookups that it has made to fill its buckets
}

func (p *peer) Start(c *context) {
	p.self = cmp.Or(p.self, id(c.Rand().Uint64()<<32)|id(c.Self())) // it may be starting again
	p.buckets, p.refreshes = make([][]id, 1), 0
	for range 3 { // with one contact each, peers that start together form islands
		p.ask(c, id(c.Contact()), message{kind: ping})
	}
}

// Turn looks up the peer itself and a key in each bucket by turns, at first in every cycle (2.3).
func (p *peer) Turn(c *context) {
	switch key := p.self; {
	case len(p.closest(key, 1, c.Env.scratch)) == 0: // it knows nobody
		p.Start(c)
	case p.refreshes < 2*len(p.buckets) || c.Rand().IntN(c.Env.Refresh) == 0:
		if p.refreshes%2 == 1 {
			key ^= id(c.Rand().Uint64()|1<<63) >> (p.refreshes / 2 % len(p.buckets))
		}
		p.refreshes++
		p.lookUp(c, message{kind: findNode, key: key})
	case p.spare != 0 && len(*p.bucket(p.spare)) > 0:
		p.ask(c, (*p.bucket(p.spare))[0], message{kind: ping, key: p.spare})
		p.spare = 0
	}
}

func (p *peer) ask(c *context, contact id, m message) {
	m.ticket, m.sender = p.tickets.Open(), p.self
	c.Send(contact.peer(), m)
	c.After(c.RoundTrip(), message{kind: m.kind, ticket: m.ticket, lookup: m.lookup, sender: contact, key: m.key})
}

func (p *peer) Receive(c *context, from node.Peer, m *message) {
	timedOut := from == c.Self() // a question comes back as its own timer
	if !timedOut {
		p.see(m.sender, c.Env.K)
	}
	switch {
	case m.kind == start:
		p.lookUp(c, *m)
	case m.kind == ping && !timedOut:
		c.Send(from, message{kind: pong, ticket: m.ticket, sender: p.self})
	case m.kind == findNode && !timedOut:
		c.Env.scratch = p.closest(m.key, c.Env.K, c.Env.scratch)
		c.SendWith(from, message{kind: nodes, ticket: m.ticket, lookup: m.lookup, sender: p.self, key: m.key}, node.Cast[uint64](c.Env.scratch))
	case !p.tickets.Close(m.ticket): // the answer or the timer has come before
	case m.kind == nodes:
		p.advance(c, m.lookup, node.Cast[id](c.Payload()))
	case m.kind == findNode: // unanswered
		p.forget(m.sender)
		p.lookups[m.lookup].findOrAdd(m.sender).silent = true
		p.advance(c, m.lookup, nil)
	case m.kind == ping && m.key != 0: // a bucket's oldest contact gives way only if it is silent (2.2)
		p.forget(m.sender)
		p.see(m.key, c.Env.K)
	}
}

// lookup asks the closest peers that it has heard of, alpha at a time, until the k closest have answered (2.3).
type lookup struct {
	message // that began it: a start, or a findNode if it refreshes a bucket
	began   node.Time
	open    int            // questions; with none, its place is free
	heard   []candidate    // closest first
	known   [128]node.Peer // a hash table of most of those, to spare a search
}

type candidate struct {
	id
	asked, silent bool
}

func (p *peer) lookUp(c *context, m message) {
	place := slices.IndexFunc(p.lookups, func(l lookup) bool { return l.open == 0 })
	if place < 0 {
		place, p.lookups = len(p.lookups), append(p.lookups, lookup{})
	}
	l := &p.lookups[place]
	*l = lookup{message: m, began: c.TrueNow(), open: 1, heard: append(l.heard[:0], candidate{id: p.self, asked: true})}
	c.Env.scratch = p.closest(m.key, c.Env.K, c.Env.scratch) // the peer's own table is the first to answer
	p.advance(c, place, c.Env.scratch)
}

func (l *lookup) findOrAdd(x id) *candidate {
	at := sort.Search(len(l.heard), func(i int) bool { return l.heard[i].id^l.key >= x^l.key })
	if at == len(l.heard) || l.heard[at].id != x {
		l.heard = slices.Insert(l.heard, at, candidate{id: x})
	}
	return &l.heard[at]
}

// advance takes in contacts, and asks those among the k closest that are not silent.
func (p *peer) advance(c *context, place int, contacts []id) {
	l, reach := &p.lookups[place], c.Env.K
	l.open--
	for _, x := range contacts {
		if l.known[x>>32%128] != x.peer() {
			l.known[x>>32%128] = l.findOrAdd(x).peer()
		}
	}
	for i := 0; i < min(len(l.heard), reach) && l.open < c.Env.Alpha; i++ {
		if next := &l.heard[i]; next.silent {
			reach++ // it does not count among the k
		} else if !next.asked {
			next.asked, l.open = true, l.open+1
			p.ask(c, next.id, message{kind: findNode, lookup: place, key: l.key})
		}
	}
	if l.open > 0 {
		return
	}
	owner := l.heard[slices.IndexFunc(l.heard, func(x candidate) bool { return !x.silent })]
	overlay.Found(&c.Host, l.done, owner.peer())
	if l.kind == start && l.done == 0 {
		c.Env.latency.Add(c.Millis(c.TrueNow() - l.began))
		c.Env.found.Add(float64(1 - min(owner.id^l.key, 1))) // 1 if they are the same
	}
}

// id is a key, or a contact: 32 random bits above the peer's address.
type id uint64

func (x id) peer() node.Peer { return node.Peer(x) }
func (x id) String() string  { return fmt.Sprintf("%04x", uint64(x>>48)) }

// table holds the k-buckets, each with its least recently seen contact first. Those in
// bucket i share exactly i leading bits with self, and those in the last at least as many (2.4).
type table struct {
	self    id
	buckets [][]id
	spare   id // the last contact that found its bucket full
}

func (t *table) bucket(x id) *[]id {
	return &t.buckets[min(bits.LeadingZeros64(uint64(x^t.self)), len(t.buckets)-1)]
}

// see makes a contact the most recent of its bucket (2.2), if there is room.
func (t *table) see(x id, k int) {
	t.forget(x)
	for len(*t.bucket(x)) == k && t.bucket(x) == t.bucket(t.self) {
		full := *t.bucket(x) // the last bucket splits (2.4)
		t.buckets = append(t.buckets[:len(t.buckets)-1], nil, nil)
		for _, moved := range full {
			*t.bucket(moved) = append(*t.bucket(moved), moved)
		}
	}
	if b := t.bucket(x); len(*b) < k {
		*b = append(*b, x)
	} else {
		t.spare = x
	}
}

func (t *table) forget(x id) {
	b := t.bucket(x)
	if i := slices.Index(*b, x); i >= 0 {
		*b = slices.Delete(*b, i, i+1)
	}
}

// closest returns the k contacts closest to a key, in any order. A bucket is closer
// than all later ones if the key differs from self in its bit, and otherwise further.
func (t *table) closest(key id, k int, room []id) []id {
	found, last := room[:0], len(t.buckets)-1
	for step := 0; step <= 2*last && len(found) < k; step++ {
		i := min(step, 2*last-step) // out to the last bucket, and back
		if differs := (key^t.self)<<i>>63 == 1; i == last || differs == (step < last) {
			found = append(found, t.buckets[i]...)
			partition(found[len(found)-len(t.buckets[i]):], key, i, len(found)-k)
		}
	}
	return found[:min(k, len(found))]
}

// partition moves the surplus of furthest contacts to the end, going by one bit after another.
func partition(contacts []id, key id, bit, surplus int) {
	for ; surplus > 0 && surplus < len(contacts); bit++ {
		near := 0
		for i, x := range contacts {
			contacts[i], contacts[near] = contacts[near], x
			near += int(^(x ^ key) << (bit & 63) >> 63) // 1 if it has the key's bit; a branch would be slow
		}
		if far := len(contacts) - near; far > surplus {
			contacts = contacts[near:]
		} else {
			contacts, surplus = contacts[:near], surplus-far
		}
	}
}
