package vservers

import (
	"cmp"
	"math"
	"slices"

	"peerscope/world"
)

// This file, steer.go and relative.go hold the rules that are not in any of the papers.
// Whatever they move goes by an ordinary transfer, and takes its time.

// Amounts of load, in the cycles that their transfer takes.
const (
	marginCycles   = 3  // shed beyond the overload
	pushCycles     = 10 // the largest piece that an overloaded peer aims for
	pullCycles     = 40 // the same, for a peer that asked
	pullFromCycles = 60 // the deficit from which a peer pulls
)

// A whole server stands in for a piece if it is within these multiples of its size.
const leastFit, mostFit = 0.6, 1.5

// followOwnRules starts the most pressing of our rules that applies.
func (p *peer) followOwnRules(c *context, periodic bool) {
	s := c.Env.settings
	if !s.reshapes() && !s.Pull || p.upkeep != nil || p.busy(c) {
		return
	}
	switch h := own(c); {
	case s.Steer && p.isJoining(c):
		p.sampleRanges(c)
	case s.Pull && c.Env.deficit(h) > c.Env.carries(pullFromCycles):
		// Such a peer owns little of the circle, so senders seldom find it.
		p.probePeers(c, pulling, 0, c.Env.dht.fingers(&c.Host, s.Probes)...)
	case s.reshapes() && h.servers > c.Env.mostServers(h):
		p.retireLightest(c)
	case s.Steer && periodic:
		p.foreseeInheritance(c)
	}
}

// afterTakeOver merges a server that has arrived with its neighbours, and lets our rules go on.
func (p *peer) afterTakeOver(c *context, m *message) {
	if c.Env.settings.reshapes() {
		c.Env.dht.merge(&c.Host, m.key)
	}
	if m.purpose == joining && p.steering.rangesLeft > 0 {
		p.steering.rangesLeft--
	}
	p.ownRulesDue = true
}

// roomiestFirst favours the receiver that the same server disturbs least, which
// leaves small peers the headroom that they need most.
func (e *env) roomiestFirst(replies []response) {
	slices.SortFunc(replies, func(x, y response) int { return cmp.Compare(e.deficit(&y.host), e.deficit(&x.host)) })
}

func byLoad(x, y holding) int { return cmp.Compare(x.load, y.load) }

// pieceLoad is what a sender aims to shed in one transfer. On a slow network
// pieces grow, or it would spend its time on probes and offers.
func pieceLoad(c *context, excess, cycles float64) float64 {
	const roundTrips = 10
	return min(excess+c.Env.carries(marginCycles), c.Env.carries(max(cycles, roundTrips*c.RoundTrip().InCycles())))
}

// choosePiece returns the server that is nearest to a wanted load or, if none is
// near, the front of the heaviest. Its load is 0 if nothing fits in the room.
func choosePiece(c *context, servers []holding, want, room float64) holding {
	heaviest := slices.MaxFunc(servers, byLoad)
	want = min(want, room, float64(heaviest.load))
	nearest, least := -1, unlimited
	for i, s := range servers {
		load := float64(s.load)
		if off := math.Abs(load - want); load >= leastFit*want && load <= min(mostFit*want, room) && off < least {
			nearest, least = i, off
		}
	}
	if nearest >= 0 && len(servers) > 1 {
		return servers[nearest]
	}
	return c.Env.dht.piece(&c.Host, heaviest.id, want, room)
}

// splitForDirectory cuts the piece ahead of a report, because a directory chooses among whole servers.
func splitForDirectory(c *context) {
	servers, excess := holdings(c), c.Env.excess(own(c))
	want := excess + c.Env.carries(marginCycles)
	if i := choose(servers, excess, unlimited); i >= 0 && float64(servers[i].load) > mostFit*want {
		if piece := c.Env.dht.piece(&c.Host, servers[i].id, want, unlimited); piece.load < servers[i].load {
			c.Env.dht.split(&c.Host, piece.id)
		}
	}
}

// claimFromFullest asks the most overloaded neighbour for load.
func (p *peer) claimFromFullest(c *context, neighbours []response) {
	fullest, most := world.None, c.Env.upper(own(c))
	for i := range neighbours {
		r := &neighbours[i]
		if utilization := c.Env.utilization(&r.host); !r.busy && utilization > most {
			fullest, most = r.peer, utilization
		}
	}
	if fullest != world.None && !p.busy(c) {
		c.Send(fullest, message{kind: claim, purpose: pulling, report: p.report(c)})
	}
}

func (p *peer) grantClaim(c *context, m *message) {
	claimant := received(c, m)
	switch {
	case m.purpose == joining:
		p.grantFirstRange(c, claimant.peer, m.key)
	case p.wantsToSend(c):
		p.shedTo(c, &claimant, pullCycles)
	}
}

func (e *env) mostServers(h *host) int32 {
	return int32(e.settings.Servers * (1 + int(e.grades.Of(h.capacity))))
}

// retireLightest keeps servers from multiplying for ever. One goes to the host
// of the next range, where the two merge.
func (p *peer) retireLightest(c *context) {
	lightest := slices.MinFunc(holdings(c), byLoad)
	if heir := c.Env.dht.successor(&c.Host, lightest.id); heir == c.Self() {
		c.Env.dht.merge(&c.Host, lightest.id)
	} else {
		p.probePeers(c, retiring, lightest.id, heir)
	}
}

func (p *peer) sendToHeir(c *context, replies []response) {
	if len(replies) == 0 || replies[0].busy || p.busy(c) || !c.Env.dht.owns(&c.Host, replies[0].key) {
		return
	}
	heir := &replies[0]
	if load := c.Env.dht.front(&c.Host, heir.key); float64(load) <= max(c.Env.room(&heir.host), 0) {
		p.offer(c, retiring, heir.peer, holding{id: heir.key, load: load})
	}
}
