package vservers

import (
	"math"
	"slices"

	"peerscope/vservers/lse"
	"peerscope/world"
	"peerscope/world/node"
)

// This file is the paper's algorithm.

// probeDomain is steps 1 and 2 of section III-C. The domain is the neighbours
// who can answer while the sender is probably still overloaded.
func (p *peer) probeDomain(c *context) {
	if p.search != nil || !p.wantsToSend(c) {
		return
	}
	dht, beta := c.Env.dht, c.Env.settings.Beta
	domain, fall := dht.fingers(&c.Host, c.Env.settings.Probes), fallOf(c, own(c))
	tooFar := func(trip node.Time) bool { return !fall.Outlasts(seconds(c, trip), beta) }
	if tooFar(c.RoundTrip()) { // the longest, which spares most peers the other tests
		domain = slices.DeleteFunc(domain, func(q world.Peer) bool { return tooFar(dht.roundTrip(&c.Host, q)) })
	}
	p.probePeers(c, shedding, 0, domain...)
}

// tryReceivers is steps 3 and 4 of section III-C: the sender goes through the
// underloaded peers until one accepts. It resumes after each refusal.
func (p *peer) tryReceivers(c *context) {
	r := p.search
	for len(r.replies) > 0 && p.wantsToSend(c) {
		p.shedTo(c, &r.replies[0], pushCycles)
		r.replies = slices.Delete(r.replies, 0, 1)
		if p.out.stage == offering {
			return
		}
	}
	p.endSearch()
}

// shedTo is the paper's transfer_load.
func (p *peer) shedTo(c *context, receiver *response, pieceCycles float64) {
	servers, excess, room := holdings(c), c.Env.excess(own(c)), c.Env.room(&receiver.host)
	var s holding
	if c.Env.settings.Split {
		s = choosePiece(c, servers, pieceLoad(c, excess, pieceCycles), room)
	} else if i := choose(servers, excess, room); i >= 0 {
		s = servers[i]
	}
	if s.load > 0 {
		p.offerIfEdgeLasts(c, shedding, receiver, s)
	}
}

// choose is transfer_load's choice among the servers that fit in the room: the
// lightest that ends the overload or, failing that, the heaviest. It returns -1
// if none with any load fits.
func choose(servers []holding, excess, room float64) int {
	best, bestLoad := -1, 0.0
	for i, s := range servers {
		load := float64(s.load)
		better := load > bestLoad
		if bestLoad >= excess {
			better = load >= excess && load < bestLoad
		}
		if better && load <= room {
			best, bestLoad = i, load
		}
	}
	return best
}

// offerIfEdgeLasts is the beta-quantile rule (section III-B, definition 5).
func (p *peer) offerIfEdgeLasts(c *context, why purpose, receiver *response, s holding) {
	oneWay := receiver.oneWay
	if oneWay == 0 {
		oneWay = c.RoundTrip() / 2
	}
	d := Decision{
		Cycle: c.Now().Cycle(), From: c.Self(), To: receiver.peer, Objects: float64(s.load) / meanWeight,
		Edge: lse.Edge{Sender: fallOf(c, own(c)), Receiver: climbOf(c, &receiver.host)},
		Age:  seconds(c, c.Now()-receiver.at), Outcome: Offered,
		Seconds: seconds(c, 3*oneWay+c.Env.streamTime(s.load)), // the offer, its answer and the last data
	}
	if why == shedding { // a light peer that makes room has no overload to outlast
		d.Beta = c.Env.settings.Beta
	}
	if !d.Edge.Outlasts(d.Seconds, d.Beta) {
		d.Outcome = Held
		c.Env.observer.decided(d)
		return
	}
	p.offer(c, why, receiver.peer, s)
	p.out.decision = c.Env.observer.decided(d)
}

// rates models a peer as an M/M/1 queue of average objects (section III-A), with its present rates per second.
func rates(c *context, h *host) (lambda, mu float64) {
	share, cycle := math.Ldexp(float64(h.arc), -64), seconds(c, node.Cycle)
	return c.Env.arrivals * share / cycle, float64(h.load) / meanWeight / c.Env.settings.Lifetime / cycle
}

func steps(load float64) int { return int(math.Ceil(min(max(load/meanWeight, 0), lse.MaxSteps))) }

func fallOf(c *context, h *host) lse.Fall {
	lambda, mu := rates(c, h)
	return lse.Fall{Lambda: lambda, Mu: mu, Steps: steps(c.Env.excess(h))}
}

func climbOf(c *context, h *host) lse.Climb {
	lambda, mu := rates(c, h)
	return lse.Climb{Lambda: lambda, Mu: mu, Threshold: steps(c.Env.level(h, c.Env.lower(h))), Steps: steps(c.Env.deficit(h))}
}
