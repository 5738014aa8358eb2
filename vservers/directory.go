package vservers

import (
	"cmp"
	"slices"

	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// This file is a directory's part in the schemes that section II-B surveys.

const peersPerDirectory = 256

// directory is the reports that a peer has collected as the owner of a well-known key.
type directory struct {
	entries []entry
	servers []holding // of all entries
}

// entry is a report, changed by what the directory has planned since.
type entry struct {
	report
	first, last int   // its part of the directory's servers
	traffic     int64 // load planned to or from it
}

func (d *directory) serversOf(e int) []holding {
	return d.servers[d.entries[e].first:d.entries[e].last]
}

func (p *peer) receiveAsDirectory(c *context, m *message) {
	if p.directory == nil {
		p.directory = &directory{}
	}
	switch d := p.directory; {
	case m.kind == request:
		d.suggest(c, &m.report)
	case !d.has(c, &m.report):
		d.add(c, m)
		if m.kind == emergency {
			d.spread(c, len(d.entries)-1)
		}
	}
}

// appendListed appends the servers that came with a message.
func appendListed(list []holding, c *context, entry int) []holding {
	for pair := range slices.Chunk(c.Payload(), 2) {
		list = append(list, holding{chord.ID(pair[0]), int64(pair[1]), entry})
	}
	return list
}

// has recognises a duplicate, which comes within a round trip.
func (d *directory) has(c *context, r *report) bool {
	for i := len(d.entries) - 1; i >= 0 && d.entries[i].at >= r.at-c.RoundTrip(); i-- {
		if e := &d.entries[i]; e.peer == r.peer && e.at == r.at {
			return true
		}
	}
	return false
}

// add files a report. The first sets the timer for matching, at a moment of the period that depends on the key.
func (d *directory) add(c *context, m *message) {
	if len(d.entries) == 0 {
		period := node.Time(c.Env.settings.Period) * node.Cycle
		c.After(period-(c.Now()+node.Time(m.key>>2))%period, message{kind: matchDue})
	}
	first := len(d.servers)
	d.servers = appendListed(d.servers, c, len(d.entries))
	d.entries = append(d.entries, entry{report: m.report, first: first, last: len(d.servers)})
}

func (d *directory) matchAndForget(c *context) {
	if match := c.Env.scheme.match; match != nil {
		match(d, c)
	}
	d.entries, d.servers = d.entries[:0], d.servers[:0]
}

// suggest is the one-to-many scheme. It names the light peer that best fits the best server that any of them can take.
func (d *directory) suggest(c *context, heavy *report) {
	most := 0.0
	for i := range d.entries {
		if e := &d.entries[i]; e.takes(c, heavy.peer, 0) {
			most = max(most, c.Env.room(&e.host))
		}
	}
	c.Env.pool = appendListed(c.Env.pool[:0], c, 0)
	if i := choose(c.Env.pool, c.Env.excess(&heavy.host), most); i >= 0 {
		e := &d.entries[d.tightest(c, heavy.peer, c.Env.pool[i].load)]
		c.Send(heavy.peer, message{kind: suggestion, report: e.report})
		e.traffic = c.Env.quota() // it is given out only once
	}
}

// assign orders a server's host to send it to an entry.
func (d *directory) assign(c *context, s holding, to int, why purpose) {
	sender, receiver := &d.entries[s.entry], &d.entries[to]
	c.Send(sender.peer, message{kind: command, purpose: why, key: s.id, load: s.load, report: receiver.report})
	sender.load, sender.traffic = sender.load-s.load, sender.traffic+s.load
	receiver.load, receiver.traffic = receiver.load+s.load, receiver.traffic+s.load
}

// quota is the load that a peer can send or receive in a period. A directory plans no more.
func (e *env) quota() int64 {
	return int64(e.carries(float64(e.settings.Period))) + 1
}

// takes reports whether an entry is a light peer with room and time for a load from p.
func (e *entry) takes(c *context, p world.Peer, load int64) bool {
	return e.peer != p && e.traffic < c.Env.quota() && c.Env.deficit(&e.host) > 0 && float64(load) <= c.Env.room(&e.host)
}

// tightest returns the entry that a load from p fills best, or -1.
func (d *directory) tightest(c *context, p world.Peer, load int64) int {
	best, least := -1, unlimited
	for i := range d.entries {
		if room := c.Env.room(&d.entries[i].host); (best < 0 || room < least) && d.entries[i].takes(c, p, load) {
			best, least = i, room
		}
	}
	return best
}

// shed returns the servers that the overloaded entries from the given one on give
// up, heaviest first. They leave the directory's lists.
func (d *directory) shed(c *context, from int) []holding {
	c.Env.pool = c.Env.pool[:0]
	for e := from; e < len(d.entries); e++ {
		servers, excess := d.serversOf(e), c.Env.excess(&d.entries[e].host)
		for kept := len(servers); excess > 0 && kept > 1; kept-- {
			i := choose(servers, excess, unlimited)
			if i < 0 {
				break
			}
			c.Env.pool = append(c.Env.pool, servers[i])
			excess -= float64(servers[i].load)
			servers[i].load = 0
		}
	}
	slices.SortFunc(c.Env.pool, func(x, y holding) int { return cmp.Compare(y.load, x.load) })
	return c.Env.pool
}

// packTightly is the many-to-many scheme.
func (d *directory) packTightly(c *context) {
	for _, s := range d.shed(c, 0) {
		sender := &d.entries[s.entry]
		if sender.traffic >= c.Env.quota() {
			continue
		}
		if to := d.tightest(c, sender.peer, s.load); to >= 0 {
			d.assign(c, s, to, shedding)
		} else {
			d.dislodge(c, s)
		}
	}
}

// dislodge makes room for a server that fits nowhere, by moving a lighter one
// out of the roomiest light peer.
func (d *directory) dislodge(c *context, s holding) {
	to, most := -1, 0.0
	for i := range d.entries {
		if room := c.Env.room(&d.entries[i].host); room > most && d.entries[i].takes(c, d.entries[s.entry].peer, 0) {
			to, most = i, room
		}
	}
	if to < 0 {
		return
	}
	servers, lack := d.serversOf(to), float64(s.load)-most
	i := choose(servers, lack, float64(s.load-1))
	if i < 0 || float64(servers[i].load) < lack {
		return
	}
	if third := d.tightest(c, d.entries[to].peer, servers[i].load); third >= 0 {
		d.assign(c, servers[i], third, makingRoom)
		d.assign(c, s, to, shedding)
		servers[i].load = 0
	}
}

// packEvenly is Godfrey's scheme.
func (d *directory) packEvenly(c *context) { d.spread(c, 0) }

// spread puts each shed server where the resulting utilization is lowest, which may be where it is.
func (d *directory) spread(c *context, from int) {
	quota := c.Env.quota()
	for _, s := range d.shed(c, from) {
		sender := &d.entries[s.entry]
		if sender.traffic >= quota {
			continue
		}
		to, lowest := -1, float64(sender.load)/float64(sender.capacity)
		for i := range d.entries {
			e := &d.entries[i]
			if after := float64(e.load+s.load) / float64(e.capacity); after < lowest && e.traffic < quota && e.peer != sender.peer {
				to, lowest = i, after
			}
		}
		if to >= 0 {
			d.assign(c, s, to, shedding)
		}
	}
}
