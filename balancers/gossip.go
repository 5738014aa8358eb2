package balancers

import (
	"math"
	"slices"

	"peerscope/world/node"
)

// Peer sampling within a type, in the manner of Newscast, for the schemes that
// draw random peers. The overlay's links give the first partners. Entries carry
// a weight, so that fast peers can be drawn more often, and a peer that has not
// answered gets an entry of no weight, which spreads like any other.

const (
	cacheSize  = 20
	entryWords = 2
	// An entry lasts for so many cycles, and as many round trips again.
	entryLife = 8
)

type entry struct {
	peer   node.Peer
	weight float32
	issued node.Time
}

type peerCache struct {
	entries []entry // freshest first
	weight  float32 // the peer's own
	// partner must have answered by answerDue.
	partner   node.Peer
	answerDue node.Time
}

func weightOf(c *context) float32 { return float32(math.Pow(c.Rate(), c.Env.Bias)) }

func (p *peer) gossip(c *context) {
	p.weight = weightOf(c)
	if p.partner != node.None && c.Now() > p.answerDue {
		p.giveUpOn(c, p.partner)
		p.partner = node.None
	}
	oldest := expiry(c)
	p.entries = slices.DeleteFunc(p.entries, func(e entry) bool { return e.issued < oldest })
	partner := p.drawEvenly(c)
	// Links join groups that gossip alone would never bring together.
	if partner == node.None || c.Rand().IntN(entryLife) == 0 {
		if neighbours := links(c); len(neighbours) > 0 {
			partner = neighbours[c.Rand().IntN(len(neighbours))].Peer
		}
	}
	if partner == node.None {
		return
	}
	if p.partner == node.None {
		p.partner, p.answerDue = partner, c.Now()+timeout(c)
	}
	p.sendEntries(c, partner, gossip)
}

// expiry is when the oldest entry that still counts was issued.
func expiry(c *context) node.Time { return c.Now() - entryLife*(node.Cycle+timeout(c)) }

// sendEntries leaves out the expired, or two peers could hand them back and forth for ever.
func (p *peer) sendEntries(c *context, to node.Peer, k kind) {
	words, oldest := entry{c.Self(), p.weight, c.Now()}.appendTo(scratchOf(c).words[:0]), expiry(c)
	for _, e := range p.entries {
		if e.issued >= oldest {
			words = e.appendTo(words)
		}
	}
	scratchOf(c).words = words
	c.SendWith(to, message{kind: k}, words)
}

func (e entry) appendTo(words []uint64) []uint64 {
	return append(words, uint64(e.peer)<<32|uint64(math.Float32bits(e.weight)), uint64(e.issued))
}

func (p *peer) onGossip(c *context, from node.Peer, m *message) {
	if m.kind == gossip {
		p.weight = weightOf(c)
		p.sendEntries(c, from, gossipReply)
	} else if from == p.partner {
		p.partner = node.None
	}
	p.merge(c, c.Payload())
	p.place(c)
	if c.Env.scheme == stealing {
		p.trySteal(c)
	}
}

// merge keeps the freshest entries of the cache and of a payload.
func (p *peer) merge(c *context, theirs []uint64) {
	var merged [cacheSize]entry
	var seen [4]uint64 // a bit for each slot modulo 256, which spares most searches
	n, mine := 0, p.entries
	for n < cacheSize && len(mine)+len(theirs) > 0 {
		var e entry
		if len(theirs) == 0 || len(mine) > 0 && mine[0].issued >= node.Time(theirs[1]) {
			e, mine = mine[0], mine[1:]
		} else {
			e = entry{node.Peer(theirs[0] >> 32), math.Float32frombits(uint32(theirs[0])), node.Time(theirs[1])}
			theirs = theirs[entryWords:]
		}
		word, bit := &seen[e.peer/64%4], uint64(1)<<(e.peer%64)
		if e.peer == c.Self() || *word&bit != 0 && slices.ContainsFunc(merged[:n], func(old entry) bool { return old.peer == e.peer }) {
			continue
		}
		*word |= bit
		merged[n] = e
		n++
	}
	p.entries = append(p.entries[:0], merged[:n]...)
}

// giveUpOn takes a silent peer for dead, until it issues a newer entry.
func (p *peer) giveUpOn(c *context, silent node.Peer) {
	c.Env.neighbours.Doubt(&c.Host, silent)
	p.merge(c, entry{silent, 0, c.Now() - timeout(c)}.appendTo(scratchOf(c).words[:0]))
}

// drawEvenly returns a known peer, or None.
func (p *peer) drawEvenly(c *context) node.Peer {
	at := c.Rand().IntN(len(p.entries))
	for i := range p.entries {
		if e := p.entries[(at+i)%len(p.entries)]; e.weight > 0 {
			return e.peer
		}
	}
	return node.None
}

// drawByWeight returns the index of an entry, other than one to avoid. The peer
// itself takes part with the given weight, as index -1.
func (p *peer) drawByWeight(c *context, ownWeight float32, avoid int) int {
	total := ownWeight
	for _, e := range p.entries {
		total += e.weight
	}
	if avoid >= 0 {
		total -= p.entries[avoid].weight
	}
	point := float32(c.Rand().Float64()) * total
	for i, e := range p.entries {
		if i == avoid {
			continue
		}
		point -= e.weight
		if point < 0 {
			return i
		}
	}
	return -1
}
