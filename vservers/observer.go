package vservers

import (
	"peerscope/chord"
	"peerscope/world"
	"peerscope/world/node"
)

// observer hears what the senders do, for the metrics and the screen. It tells them nothing.
type observer interface {
	decided(d Decision) (serial int)
	answered(serial int, accepted bool)
	started(h *node.Host, why purpose, to world.Peer, server chord.ID)
	stopped(h *node.Host)
}

// Transfer is a server on its way. The sender serves it until the end.
type Transfer struct {
	From, To   world.Peer
	Start, Due node.Time // of its stream; Due is an estimate
	// Stale is set once either peer has reached its threshold without the transfer.
	Stale bool

	purpose purpose
	ended   bool
	server  chord.ID
	load    int64
}

// Objects is the transfer's size in average objects.
func (t Transfer) Objects() float64 { return float64(t.load) / meanWeight }

// Progress is the share that has been streamed by a time.
func (t Transfer) Progress(now node.Time) float64 {
	if now >= t.Due {
		return 1
	}
	return float64(now-t.Start) / float64(t.Due-t.Start)
}

// Transfers returns those in flight, oldest first. The caller must not change or keep the slice.
func (b *Balancer) Transfers() []Transfer { return b.transfers }

// transferFrom returns the transfer that a peer is sending, or nil.
func (b *Balancer) transferFrom(p world.Peer) *Transfer {
	if place := b.sending[p.Slot()]; place > 0 && b.transfers[place-1].From == p {
		return &b.transfers[place-1]
	}
	return nil
}

func (b *Balancer) started(h *node.Host, why purpose, to world.Peer, server chord.ID) {
	load := b.server(b.circle.successor(server)).load
	b.transfers = append(b.transfers, Transfer{
		From: h.Self(), To: to, Start: h.Now(), Due: h.Now() + b.streamTime(load), purpose: why, server: server, load: load,
	})
	b.sending[h.Self().Slot()] = int32(len(b.transfers))
}

func (b *Balancer) stopped(h *node.Host) { b.abandonTransfer(h.Self(), h.Now()) }

// abandonTransfer counts a peer's transfer as wasted, if it has one that is not complete.
func (b *Balancer) abandonTransfer(p world.Peer, now node.Time) {
	if t := b.transferFrom(p); t != nil {
		t.Stale = true
		b.countTransfer(t, int64(float64(t.load)*t.Progress(now)))
	}
}

// thrashingPeriods is how soon a second move of a server counts as thrashing.
const thrashingPeriods = 5

func (b *Balancer) completeTransfer(t *Transfer, i int32, now node.Time) {
	b.markIfStale(t)
	s := b.server(i)
	if t.purpose.balances() {
		again := s.movedIn > 0 && now.Cycle()-int(s.movedIn) <= thrashingPeriods*b.settings.Period
		b.thrashing.Add(float64(oneIf(again)))
		s.movedIn = int32(now.Cycle())
	}
	b.transferCount.Add(1)
	b.move(i, t.To)
	b.auditServer(i)
	b.countTransfer(t, max(t.load, s.load)) // the range may have grown on the way
}

// countTransfer ends it, and counts the load that it carried.
func (b *Balancer) countTransfer(t *Transfer, carried int64) {
	t.ended, b.sending[t.From.Slot()] = true, 0
	if t.purpose == joining {
		b.movedByChurn += carried
		return
	}
	b.moved += carried
	b.bandwidthLost.AddRatio(float64(int64(oneIf(t.Stale))*carried), float64(carried))
}

// markIfStale looks whether a transfer's edge has passed.
func (b *Balancer) markIfStale(t *Transfer) {
	switch {
	case !b.w.Alive(t.To):
		t.Stale = true
	case t.purpose.balances():
		relieved := t.purpose == shedding && b.excess(b.host(t.From)) <= 0
		t.Stale = t.Stale || relieved || b.deficit(b.host(t.To)) <= 0
	}
}

// reviewTransfers forgets those that have ended, and marks the stale among the rest.
func (b *Balancer) reviewTransfers() {
	flying := b.transfers[:0]
	for i := range b.transfers {
		if t := &b.transfers[i]; !t.ended {
			b.markIfStale(t)
			flying = append(flying, *t)
			b.sending[t.From.Slot()] = int32(len(flying))
		}
	}
	b.transfers = flying
}
