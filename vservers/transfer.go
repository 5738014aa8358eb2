package vservers

import (
	"math"
	"slices"

	"peerscope/vservers/lse"
	"peerscope/world"
)

// order is a proposed transfer.
type order struct {
	from   world.Peer
	to     report
	server holding
	// makesRoom marks a move out of a light peer, to which no edge applies.
	makesRoom bool
	expires   int // for a directory's order, the cycle in which it is dropped
}

// Transfer is a server on its way. The sender serves it until the end.
type Transfer struct {
	From, To   world.Peer
	Start, Due int // cycles
	// Stale is set once either peer has reached its threshold without the transfer.
	Stale bool

	server    int32
	load      int64
	makesRoom bool
}

// Objects is the transfer's size in average objects.
func (t Transfer) Objects() float64 { return float64(t.load) / meanWeight }

// Transfers returns those in flight, oldest first. The caller must not change or keep the slice.
func (b *Balancer) Transfers() []Transfer { return b.transfers }

// rates models a peer as an M/M/1 queue of average objects, with the rates that it has now.
func (b *Balancer) rates(h *host) (lambda, mu float64) {
	share := math.Ldexp(float64(h.arc), -64)
	return b.arrivalRate() * share, float64(h.load) / meanWeight / b.settings.Lifetime
}

func steps(load float64) int { return int(math.Ceil(min(max(load/meanWeight, 0), lse.MaxSteps))) }

func (b *Balancer) fall(h *host) lse.Fall {
	lambda, mu := b.rates(h)
	return lse.Fall{Lambda: lambda, Mu: mu, Steps: steps(b.excess(h))}
}

func (b *Balancer) climb(h *host) lse.Climb {
	lambda, mu := b.rates(h)
	return lse.Climb{Lambda: lambda, Mu: mu, Threshold: steps(b.level(h, b.settings.Lower)), Steps: steps(b.deficit(h))}
}

// roundTrip is in seconds.
func (b *Balancer) roundTrip(p, q world.Peer) float64 { return 2 * b.w.Latency(p, q) / 1000 }

// decide applies the beta-quantile rule, and reports whether the transfer started.
// The quantile exceeds the transfer time exactly when the survival at that time
// exceeds beta, so no quantile is needed.
func (b *Balancer) decide(o order) bool {
	load := b.server(o.server.index).load
	seconds := b.roundTrip(o.from, o.to.peer) + float64(load)/meanWeight/b.settings.Bandwidth
	d := Decision{
		Cycle: b.w.Cycle(), From: o.from, To: o.to.peer, Objects: float64(load) / meanWeight,
		Edge: lse.Edge{Sender: b.fall(b.host(o.from)), Receiver: b.climb(&o.to.host)},
		Age:  b.w.Cycle() - o.to.cycle, Seconds: int(math.Ceil(seconds)), Beta: b.settings.Beta,
	}
	if o.makesRoom {
		d.Beta = 0
	}
	switch {
	case d.Beta > 0 && d.Edge.Survival(float64(d.Seconds)) < d.Beta:
		d.Outcome = Held
		b.heldCount.Add(1)
	case !b.net.Call(d.From, d.To) || b.host(d.To).busy:
		d.Outcome = Refused
	default:
		b.host(d.From).busy, b.host(d.To).busy = true, true
		b.transfers = append(b.transfers, Transfer{
			From: d.From, To: d.To, Start: d.Cycle, Due: d.Cycle + d.Seconds,
			server: o.server.index, load: load, makesRoom: o.makesRoom,
		})
	}
	b.log.add(d)
	return d.Outcome == Sent
}

func (b *Balancer) advanceTransfers() {
	flying := b.transfers[:0]
	for _, t := range b.transfers {
		// Both ends notice at once when the stream between them breaks.
		connected := b.w.Alive(t.From) && b.w.Alive(t.To) && b.w.Reaches(t.From, t.To)
		if connected {
			relieved := b.excess(b.host(t.From)) <= 0 && !t.makesRoom
			t.Stale = t.Stale || relieved || b.deficit(b.host(t.To)) <= 0
		}
		switch {
		case connected && b.w.Cycle() < t.Due:
			flying = append(flying, t)
		case connected && b.net.Insist(t.From, t.To):
			b.complete(t)
		default:
			t.Stale = true
			b.finish(t, t.load*int64(b.w.Cycle()-t.Start)/int64(t.Due-t.Start))
		}
	}
	b.transfers = flying
}

// thrashingPeriods is how soon a second move of a server counts as thrashing.
const thrashingPeriods = 5

func (b *Balancer) complete(t Transfer) {
	s := b.server(t.server)
	again := s.movedIn > 0 && b.w.Cycle()-int(s.movedIn) <= thrashingPeriods*b.settings.Period
	b.thrashing.Add(oneIf(again))
	b.transferCount.Add(1)
	s.movedIn = int32(b.w.Cycle())
	b.rehost(t.server, t.To)
	b.auditServer(t.server)
	// The range may have grown on the way.
	b.finish(t, max(t.load, s.load))
}

// finish counts the load that a transfer carried, and frees its peers.
func (b *Balancer) finish(t Transfer, carried int64) {
	b.moved += carried
	b.bandwidthLost.AddRatio(oneIf(t.Stale)*float64(carried), float64(carried))
	for _, p := range [...]world.Peer{t.From, t.To} {
		if b.w.Alive(p) {
			b.host(p).busy = false
			b.wake(p)
		}
	}
}

// followOrders starts the directories' orders. One whose peers are busy waits in
// line for up to a period, and its sender asks the receiver again in each cycle.
func (b *Balancer) followOrders() {
	b.newOrders.Deliver(func(_, _ world.Peer, o *order) { b.orders = append(b.orders, *o) })
	b.orders = slices.DeleteFunc(b.orders, func(o order) bool {
		stillHeld := b.id(o.server.index) == o.server.id && b.server(o.server.index).host == o.from
		sender := b.host(o.from)
		if b.w.Cycle() >= o.expires || !stillHeld || !b.w.Alive(o.from) || sender.servers < 2 || b.excess(sender) <= 0 && !o.makesRoom {
			return true
		}
		if sender.busy || b.net.Call(o.from, o.to.peer) && b.host(o.to.peer).busy {
			return false
		}
		b.decide(o)
		return true
	})
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
