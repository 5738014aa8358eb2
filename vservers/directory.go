package vservers

import (
	"cmp"
	"slices"

	"peerscope/chord"
	"peerscope/world"
)

// This file reconstructs the directory schemes of Rao and others (2003) and of
// Godfrey and others (2004).

const peersPerDirectory = 256

// directory collects reports at whichever peer owns its well-known key.
type directory struct {
	keeper  world.Peer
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

func (d *directory) clear() { d.entries, d.servers = d.entries[:0], d.servers[:0] }

// directoryAt returns a directory, which is empty if it has changed hands.
func (b *Balancer) directoryAt(i int) *directory {
	d := &b.directories[i]
	if keeper := b.owner(^chord.ID(0) / chord.ID(len(b.directories)) * chord.ID(i)); keeper != d.keeper {
		d.keeper = keeper
		d.clear()
	}
	return d
}

func (b *Balancer) anyDirectory() *directory { return b.directoryAt(b.rand.IntN(len(b.directories))) }

// file sends p's report and its servers' loads to a directory.
func (b *Balancer) file(p world.Peer, d *directory) bool {
	if !b.net.Send(p, d.keeper) {
		return false
	}
	first := len(d.servers)
	d.servers = b.appendHoldings(d.servers, p)
	for i := first; i < len(d.servers); i++ {
		d.servers[i].entry = len(d.entries)
	}
	d.entries = append(d.entries, entry{report: b.reportOf(p), first: first, last: len(d.servers)})
	return true
}

// runDirectories lets each directory match its reports once a period and then forget them.
func (b *Balancer) runDirectories() {
	match := b.scheme().match
	for i := b.w.Cycle() % b.settings.Period; i < len(b.directories); i += b.settings.Period {
		if len(b.directories[i].entries) == 0 || len(b.w.Live()) == 0 {
			continue
		}
		d := b.directoryAt(i)
		if match != nil {
			match(b, d)
		}
		d.clear()
	}
}

// registerOrAsk is the one-to-many scheme.
func (b *Balancer) registerOrAsk(p world.Peer) {
	if b.canReceive(b.host(p)) {
		b.file(p, b.anyDirectory())
	}
	b.askDirectory(p)
}

// askDirectory gets the light peer that best fits the best server that any of them can take.
func (b *Balancer) askDirectory(p world.Peer) {
	if !b.wantsToSend(p) {
		return
	}
	d := b.anyDirectory()
	if !b.net.Send(p, d.keeper) {
		return
	}
	most := 0.0
	for i := range d.entries {
		if e := &d.entries[i]; e.traffic == 0 && b.takes(e, p, 0) {
			most = max(most, b.room(&e.host))
		}
	}
	b.held = b.appendHoldings(b.held[:0], p)
	if i := choose(b.held, b.excess(b.host(p)), most); i >= 0 {
		e := &d.entries[b.tightest(d, p, b.held[i].load)]
		b.replies.Post(d.keeper, p, e.report)
		e.traffic = b.quota() // it is given out only once
	}
}

// quota is the load that a peer can send or receive in a period. A directory plans no more.
func (b *Balancer) quota() int64 {
	return int64(b.settings.Bandwidth*float64(b.settings.Period)*meanWeight) + 1
}

// takes reports whether an entry is a light peer with room and time for a load from p.
func (b *Balancer) takes(e *entry, p world.Peer, load int64) bool {
	return e.peer != p && e.traffic < b.quota() && b.deficit(&e.host) > 0 && float64(load) <= b.room(&e.host)
}

// tightest returns the entry that a load from p fills best, or -1.
func (b *Balancer) tightest(d *directory, p world.Peer, load int64) int {
	best, least := -1, never
	for i := range d.entries {
		if room := b.room(&d.entries[i].host); room < least && b.takes(&d.entries[i], p, load) {
			best, least = i, room
		}
	}
	return best
}

// shed returns the servers that the overloaded entries from the given one on give
// up, heaviest first. They leave the directory's lists.
func (b *Balancer) shed(d *directory, from int) []holding {
	b.pool = b.pool[:0]
	for e := from; e < len(d.entries); e++ {
		servers, excess := d.serversOf(e), b.excess(&d.entries[e].host)
		for kept := len(servers); excess > 0 && kept > 1; kept-- {
			i := choose(servers, excess, never)
			if i < 0 {
				break
			}
			b.pool = append(b.pool, servers[i])
			excess -= float64(servers[i].load)
			servers[i].load = 0
		}
	}
	slices.SortFunc(b.pool, func(x, y holding) int { return cmp.Compare(y.load, x.load) })
	return b.pool
}

// assign orders a server's host to send it to an entry.
func (b *Balancer) assign(d *directory, s holding, to int, makesRoom bool) {
	sender, receiver := &d.entries[s.entry], &d.entries[to]
	b.newOrders.Post(d.keeper, sender.peer, order{sender.peer, receiver.report, s, makesRoom, b.w.Cycle() + 1 + b.settings.Period})
	sender.load, sender.traffic = sender.load-s.load, sender.traffic+s.load
	receiver.load, receiver.traffic = receiver.load+s.load, receiver.traffic+s.load
}

// reportIfUneven is a peer's part of the many-to-many scheme.
func (b *Balancer) reportIfUneven(p world.Peer) {
	if h := b.host(p); b.excess(h) > 0 || b.deficit(h) > 0 {
		b.file(p, b.anyDirectory())
	}
}

// packTightly is a directory's part of the many-to-many scheme.
func (b *Balancer) packTightly(d *directory) {
	for _, s := range b.shed(d, 0) {
		sender := &d.entries[s.entry]
		if sender.traffic >= b.quota() {
			continue
		}
		if to := b.tightest(d, sender.peer, s.load); to >= 0 {
			b.assign(d, s, to, false)
		} else {
			b.dislodge(d, s)
		}
	}
}

// dislodge makes room for a server that fits nowhere, by moving a lighter one
// out of the roomiest light peer.
func (b *Balancer) dislodge(d *directory, s holding) {
	to, most := -1, 0.0
	for i := range d.entries {
		if room := b.room(&d.entries[i].host); room > most && b.takes(&d.entries[i], d.entries[s.entry].peer, 0) {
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
	if third := b.tightest(d, d.entries[to].peer, servers[i].load); third >= 0 {
		b.assign(d, servers[i], third, true)
		b.assign(d, s, to, false)
		servers[i].load = 0
	}
}

// reportToEmptier is a peer's part of Godfrey's scheme.
func (b *Balancer) reportToEmptier(p world.Peer) {
	d, other := b.anyDirectory(), b.anyDirectory()
	if answered := b.net.Call(p, d.keeper); b.net.Call(p, other.keeper) && (!answered || len(other.entries) < len(d.entries)) {
		d = other
	}
	b.file(p, d)
}

// raiseEmergency has a directory relieve a peer above its capacity at once.
func (b *Balancer) raiseEmergency(p world.Peer) {
	if !b.wantsToSend(p) || b.Utilization(p) <= 1 {
		return
	}
	if d := b.anyDirectory(); b.file(p, d) {
		b.spread(d, len(d.entries)-1)
	}
}

// packEvenly is a directory's part of Godfrey's scheme.
func (b *Balancer) packEvenly(d *directory) { b.spread(d, 0) }

// spread puts each shed server where the resulting utilization is lowest, which may be where it is.
func (b *Balancer) spread(d *directory, from int) {
	quota := b.quota()
	for _, s := range b.shed(d, from) {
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
			b.assign(d, s, to, false)
		}
	}
}
