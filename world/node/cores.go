package node

import (
	"context"
	"slices"
	"time"

	"peerscope/internal/cputime"
	"peerscope/internal/parallel"
)

// On several cores, each has some of the peers in every layer. They play side by
// side for a window as long as the least delay, so no message between them is
// due before they next meet.

// core is one core's share of the world.
type core struct {
	layers []runner
	turns  []uint64 // its peers', if there are other cores
	err    error    `clone:"drop"`
}

// team is the cores that a network uses.
type team struct {
	cores []*core
	// coreOf deals the slots in stripes, which keeps the cores even in every window.
	coreOf [stripes]uint8
	fixed  int // the number that was asked for, or 0

	played int // turns and events in the last cycle
	busy   busyWatch
}

const (
	stripeBits, stripes = 5, 256
	// Another core pays from this many peers, and events in a window, for each.
	leastPeersEach, leastEventsEach = 4000, 60
)

// UseCores fixes the number of cores, up to MaxCores. At 0, the default, the network
// takes as many as pay. It takes one if a layer or a fault needs that. No result depends on it.
func (n *Network) UseCores(cores int) { n.team.fixed = min(cores, MaxCores) }

// Cores returns how many played the last cycle.
func (n *Network) Cores() int { return max(1, len(n.team.cores)) }

func (n *Network) coreOf(p Peer) uint8 { return n.team.coreOf[p.Slot()>>stripeBits%stripes] }

// layersOf returns the layers on a peer's core.
func (n *Network) layersOf(p Peer) []runner {
	if core := n.coreOf(p); core > 0 {
		return n.team.cores[core].layers
	}
	return n.layers
}

// shortestWindow keeps a cycle's meetings countable.
const shortestWindow = step / 64

func (n *Network) canSplit() bool {
	return n.least >= shortestWindow && n.tracer == nil && n.troubles == nil && len(n.interceptions) == 0 &&
		!slices.ContainsFunc(n.layers, func(l runner) bool { return !l.allowsSeveralCores() })
}

// window is a whole number of steps, or else the layers meet one by one inside each step.
func (n *Network) window() (length Time, perCycle int) {
	if n.least < step {
		return n.least, stepsPerCycle * int((step+n.least-1)/n.least) * len(n.layers)
	}
	length = min(n.least, Cycle) / step * step
	return length, int((Cycle + length - 1) / length)
}

func (n *Network) coresWanted() int {
	t := &n.team
	switch {
	case !n.canSplit():
		return 1
	case t.fixed > 0:
		return t.fixed
	case t.busy.rests():
		return 1
	}
	_, windows := n.window()
	pay := min(len(n.turns)/leastPeersEach, t.played/windows/leastEventsEach)
	available := min(parallel.FreeCores(), MaxCores)
	if now := n.Cores(); now > 1 && now <= available && 2*pay >= now && min(pay, available) < 2*now {
		return now // regrouping costs more than a small difference
	}
	return max(1, min(pay, available))
}

// regroup deals the peers, with their events, to a number of cores.
func (n *Network) regroup(cores int) {
	t := &n.team
	if cores == n.Cores() {
		return
	}
	for i := range t.coreOf {
		t.coreOf[i] = uint8(i % cores)
	}
	t.cores = make([]*core, cores)
	for i := range t.cores {
		t.cores[i] = &core{}
	}
	for _, l := range n.layers {
		for i, part := range l.split(cores) {
			t.cores[i].layers = append(t.cores[i].layers, part)
		}
	}
	if cores == 1 {
		t.cores = nil
	}
	t.dealTurns(n)
}

func (t *team) dealTurns(n *Network) {
	for i, c := range t.cores {
		c.turns = c.turns[:0]
		for _, turn := range n.turns {
			if int(n.coreOf(Peer(turn))) == i {
				c.turns = append(c.turns, turn)
			}
		}
	}
}

// playOnCores is playOnOneCore on several cores.
func (n *Network) playOnCores(ctx context.Context) error {
	t, began, crew := &n.team, time.Now(), parallel.NewCrew(n.Cores())
	defer crew.Dismiss()
	t.busy.begin(cputime.Used())
	var w window
	play := func(i int) {
		if err := t.cores[i].play(ctx, w); err != nil {
			t.cores[i].err = err
		}
	}
	crew.Do(func(i int) {
		for _, l := range t.cores[i].layers {
			l.beginCycle(t.cores[i].turns)
		}
	})
	for w = range n.windows {
		for _, l := range n.layers[w.lowest : w.highest+1] {
			l.exchange()
		}
		crew.Do(play)
		for _, c := range t.cores {
			if c.err != nil {
				return c.err
			}
		}
	}
	n.now += Cycle
	t.busy.end(n.Cores(), time.Since(began), crew.Lost, cputime.Used())
	return nil
}

// window is a stretch of time in some layers.
type window struct {
	from, until     Time
	lowest, highest int
}

// windows visits those of the next cycle.
func (n *Network) windows(yield func(window) bool) {
	length, _ := n.window()
	end, top := n.now+Cycle, len(n.layers)-1
	for from := n.now; from < end; from += max(length, step) {
		if length >= step {
			if !yield(window{from, min(from+length, end), 0, top}) {
				return
			}
			continue
		}
		for layer := top; layer >= 0; layer-- {
			for at := from; at < from+step; at += length {
				if !yield(window{at, min(at+length, from+step), layer, layer}) {
					return
				}
			}
		}
	}
}

func (c *core) play(ctx context.Context, w window) error {
	layers := c.layers[w.lowest : w.highest+1]
	for _, l := range layers {
		l.collect()
	}
	for from := w.from; from < w.until; from += step {
		if err := playStep(ctx, layers, from, min(from+step, w.until)); err != nil {
			return err
		}
	}
	return nil
}
