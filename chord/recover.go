package chord

import (
	"errors"
	"fmt"
	"slices"
)

// Recovered implements world.Recoverer: every pointer is right, and every surviving key is
// on exactly the nodes that should hold it. Without probes, that is due only within the papers' assumptions.
func (r *Ring) Recovered() error {
	if r.Excused() {
		return nil
	}
	return r.defect()
}

// Excused implements hunt.Excuser.
func (r *Ring) Excused() bool {
	return r.checker.beyondAssumptions && !r.settings.probes() || r.settings.StabilizePeriod == 0
}

// watchAssumptions notes when departures break what the papers and Zave assume: every
// node keeps a live successor, and the ring has more nodes than a list has entries.
func (r *Ring) watchAssumptions() {
	c := &r.checker
	departed := c.departed
	c.departed = c.departed[:0]
	if c.beyondAssumptions || len(departed) == 0 || r.settings.probes() {
		return
	}
	slices.Sort(departed)
	hasJustGone := func(n ref) bool {
		_, found := slices.BinarySearch(departed, n.peer)
		return found
	}
	joined := 0
	for _, self := range r.live.ascending {
		n := r.member(self)
		if !slices.ContainsFunc(n.successors(), r.alive) && slices.ContainsFunc(n.successors(), hasJustGone) {
			c.beyondAssumptions = true
		}
		if !n.joining() {
			joined++
		}
	}
	c.beyondAssumptions = c.beyondAssumptions || joined <= r.settings.Successors
}

// defect names the gravest way in which the ring is not ideal.
func (r *Ring) defect() error {
	r.live.update()
	for _, defectAt := range []func(*Ring, int) error{(*Ring).deadEnd, (*Ring).wrongSuccessor, (*Ring).wrongTable, (*Ring).misplacedKey} {
		for rank, self := range r.live.ascending {
			if err := defectAt(r, rank); err != nil {
				return fmt.Errorf("node %s %w", r.name(self.id()), err)
			}
		}
	}
	return nil
}

// ahead returns the node that is truly so many places after a rank.
func (r *Ring) ahead(rank, places int) ref { return r.live.ascending[(rank+places)%r.live.count] }

func (r *Ring) deadEnd(rank int) error {
	n := r.member(r.ahead(rank, 0))
	if !n.alone() && !slices.ContainsFunc(n.successors(), r.alive) {
		return fmt.Errorf("lists no live successor, though %s is alive", r.name(r.ahead(rank, 1).id()))
	}
	return nil
}

func (r *Ring) wrongSuccessor(rank int) error {
	n := r.member(r.ahead(rank, 0))
	if n.joining() {
		return errors.New("is still joining")
	}
	return r.wrongPointer("successor", n.successor, r.ahead(rank, 1))
}

func (r *Ring) wrongTable(rank int) error {
	n := r.member(r.ahead(rank, 0))
	if want := min(r.settings.Successors, r.live.count-1); int(n.listLength) != want {
		return fmt.Errorf("lists %d successors, not %d", n.listLength, want)
	}
	for i, successor := range n.successors() {
		if err := r.wrongPointer("a later successor", successor, r.ahead(rank, 1+i)); err != nil {
			return err
		}
	}
	for level, finger := range n.fingers() {
		if start := n.id + span(level); r.settings.FingersPerRound > 0 && !r.isTrueOwner(finger, start) {
			return r.wrongPointer("a finger", finger, r.trueOwner(start))
		}
	}
	return r.wrongPointer("predecessor", n.predecessor, r.ahead(rank, r.live.count-1))
}

func (r *Ring) wrongPointer(role string, is, should ref) error {
	if is == should {
		return nil
	}
	state := ""
	if !r.alive(is) {
		state = "the dead "
	}
	return fmt.Errorf("has %s%s as %s, and should have %s", state, r.name(is.id()), role, r.name(should.id()))
}

// misplacedKey reads the nodes' stores, and not the counts that they report.
func (r *Ring) misplacedKey(rank int) error {
	replicas := min(r.settings.Replicas, r.live.count)
	for _, k := range r.member(r.ahead(rank, 0)).held {
		id := r.env.keyIDs[k]
		owner := r.live.rank(id)
		place := (rank - owner + r.live.count) % r.live.count
		if place >= replicas {
			return fmt.Errorf("holds key %s, which belongs %d nodes before it", r.name(id), place)
		}
		// Each keeper answers for the next, and the last for the owner.
		next := r.ahead(owner, (place+1)%replicas)
		if _, held := slices.BinarySearch(r.member(next).held, k); !held {
			return fmt.Errorf("holds key %s, but %s does not", r.name(id), r.name(next.id()))
		}
	}
	return nil
}
