package node

import (
	"context"
	"fmt"
	"slices"
)

// RunCycle plays the next cycle. If the context ends first, the cycle stays half played.
func (n *Network) RunCycle(ctx context.Context) error {
	n.tracer.reach(n.now)
	if len(n.layers) == 0 {
		n.now += Cycle
		n.tracer.flush(n.now)
		return ctx.Err()
	}
	if n.unsorted {
		slices.Sort(n.turns)
		n.team.dealTurns(n)
		n.unsorted = false
	}
	n.regroup(n.coresWanted())
	play := n.playOnOneCore
	if n.Cores() > 1 {
		play = n.playOnCores
	}
	n.playing = true
	if err := play(ctx); err != nil {
		return err
	}
	n.playing, n.team.played = false, 0
	for _, l := range n.layers {
		n.team.played += l.endCycle()
	}
	n.tellWorld()
	return ctx.Err()
}

func (n *Network) playOnOneCore(ctx context.Context) error {
	for _, l := range n.layers {
		l.beginCycle(n.turns)
	}
	for range stepsPerCycle {
		if err := playStep(ctx, n.layers, n.now, n.now+step); err != nil {
			return err
		}
		n.now += step
		if n.tracer != nil {
			n.tracer.flush(n.now)
		}
	}
	return nil
}

// playStep lets upper layers go first, so that what they read of a lower one is never from their future.
func playStep(ctx context.Context, layers []runner, from, until Time) error {
	for i := len(layers) - 1; i >= 0; i-- {
		if err := layers[i].run(ctx, from, until); err != nil {
			return err
		}
	}
	return nil
}

type violation struct{ protocol, text string }

// Violate reports a broken invariant that a node can see by itself.
func (h *Host) Violate(format string, args ...any) {
	if !h.net.playing {
		h.net.world.Violate(h.protocol, format, args...)
		return
	}
	peer := None
	if h.peer != nil {
		peer = h.peer.name
	}
	h.net.violations.add(h, peer, violation{h.protocol, fmt.Sprintf(format, args...)})
}

type droppedCargo struct {
	cargo      []uint64
	from       Peer
	afterCycle int
}

// giveBack has the clients send a message's requests again, to a peer or, for None, to any.
func (h *Host) giveBack(e *header, to Peer, afterCycle int) {
	h.net.returns.add(h, e.to, droppedCargo{slices.Clone(h.payloads.get(e.payload)), to, afterCycle})
}

func (n *Network) tellWorld() {
	for v := range n.violations.Drain {
		n.world.Violate(v.protocol, "%s", v.text)
	}
	for more := range n.travelling.All {
		n.queues.Travel(*more)
		*more = 0
	}
	for d := range n.returns.Drain {
		n.queues.Return(d.cargo, d.from, d.afterCycle)
	}
}
