package ring

import (
	"math"
	"slices"
	"testing"
)

func TestSettledRingKnowsItsNeighbours(t *testing.T) {
	b := settled(1, usual, 12)
	ranges := b.ranges()
	if len(ranges) != 12 || !b.whole() {
		t.Fatalf("%d members hold %d tickets", len(ranges), b.held())
	}
	for i, r := range ranges {
		var want []Peer
		for back := 1; back <= 5; back++ {
			want = append(want, ranges[(i+12-back)%12].Record.Member.Peer)
		}
		p := b.owner(r)
		witnesses := r.Record.Witnesses.Count(func(seat ID) bool { return slices.Contains(want, seat.Peer) })
		if !slices.Equal(p.L.All(), want) || witnesses != 5 {
			t.Errorf("%v has L %v and witnesses %v, want %v", p.Self, p.L.All(), r.Record.Witnesses.All(), want)
		}
	}
	before := b.sent
	if b.step(); b.sent-before != 12*(4*usual.K+3) {
		t.Errorf("12 members sent %d messages in a round, want 4k+3 each", b.sent-before)
	}
}

func TestCrashIsReclaimedWithinTwelveRounds(t *testing.T) {
	for seed := range int64(20) {
		b := settled(seed, usual, 12)
		b.crash(b.anyone())
		if b.step(); b.whole() || !b.until(11, b.whole) {
			t.Errorf("seed %d: %d tickets are held after 12 rounds", seed, b.held())
		}
	}
}

func TestCutOffMemberStopsBeforeItIsExcludedAndThenRetires(t *testing.T) {
	b := settled(2, usual, 12)
	q := b.anyone()
	q.side, q.askAt = 1, 1000
	if !b.until(7, func() bool { return !b.Inspect(&b.env, q.Self).Holds(&b.env) }) || b.events[Confirmed] > 0 {
		t.Fatal("it outlived its lease, or was fenced during it")
	}
	b.run(10)
	b.heal()
	if b.run(3); b.events[Reclaimed] != 1 || q.Role != Bystander || !b.whole() {
		t.Errorf("%d exclusions, role %d, %d tickets held", b.events[Reclaimed], q.Role, b.held())
	}
}

func TestNoFalseExclusionAtTenPercentLoss(t *testing.T) {
	b := settled(3, usual, 12)
	b.conditions.loss = 0.1
	if b.run(*rounds / 5); b.events[Reclaimed] > 0 {
		t.Errorf("%d exclusions", b.events[Reclaimed])
	}
}

func TestWhenAllLeaveAtOnceACoreRemains(t *testing.T) {
	for seed := range int64(20) {
		b := settled(seed, usual, 16)
		for _, p := range b.live {
			p.wants = false
		}
		b.run(200)
		if left := len(b.ranges()); left > usual.MinMembers() || left < usual.K+1 || !b.whole() || b.events[Reclaimed] > 0 {
			t.Errorf("seed %d: %d members hold %d tickets after %d exclusions", seed, left, b.held(), b.events[Reclaimed])
		}
	}
}

// Two members fall silent by turns, so that each accuses the other while late messages fence both.
func TestRivalExclusionsDoNotBlockEachOther(t *testing.T) {
	fences := 0
	for seed := range int64(100) {
		c := usual
		c.Tickets = 2
		b := settled(seed, c, 2)
		for range 5 {
			b.spawn()
		}
		b.run(40)
		rivals := slices.Clone(b.live[:2])
		for range 300 {
			for _, p := range rivals {
				if b.rand.Chance(0.15) {
					p.mute = !p.mute
				}
			}
			b.conditions.straggle = 0.3
			b.step()
		}
		b.heal()
		b.conditions = conditions{}
		if b.run(50); !b.until(100, b.whole) || b.conflict != nil {
			t.Errorf("seed %d: %d tickets held, conflict %v", seed, b.held(), b.conflict)
		}
		fences += b.events[Confirmed]
	}
	if fences < 100 {
		t.Errorf("only %d fences were raised", fences)
	}
}

func TestAMemberThatHasLostItsWitnessesSurrenders(t *testing.T) {
	b := settled(4, usual, 12)
	for _, r := range slices.Clone(b.ranges())[3:6] {
		b.crash(b.owner(r))
	}
	if b.run(100); !b.whole() || b.events[Surrendered] == 0 || b.conflict != nil {
		t.Errorf("%d tickets are held after %d surrenders, conflict %v", b.held(), b.events[Surrendered], b.conflict)
	}
}

func TestBeyondKARangeIsStrandedNotDoubled(t *testing.T) {
	b := settled(4, usual, 12)
	ranges := slices.Clone(b.ranges())
	for _, r := range ranges[3:7] {
		b.crash(b.owner(r))
	}
	b.run(300)
	r := b.ranges()[slices.IndexFunc(b.ranges(), func(r Range) bool { return r.Record.Member == ranges[6].Record.Member })]
	if r.State != Stranded || r.Cause != LostWitnesses || r.Able != 2 || b.whole() || b.conflict != nil {
		t.Errorf("the last of four dead neighbours has %+v, conflict %v", r, b.conflict)
	}
}

// A stalled exclusion kept a joiner waiting until it had given up. It was then admitted and excluded, again and again.
func TestAJoinerThatHasGivenUpIsNotAdmitted(t *testing.T) {
	b := settled(4, Config{Tickets: 64, K: 1, Lease: 4, BeatEvery: 1}, 8)
	ranges := slices.Clone(b.ranges())
	coordinator, lost := b.owner(ranges[3]), b.owner(ranges[4])
	for _, p := range b.live {
		p.table = slices.DeleteFunc(p.table, func(t Entry) bool { return t.Record.Member == lost.Record.Member })
	}
	b.crash(lost)
	for range 40 {
		seeker := b.spawn()
		seeker.wants, seeker.askAt = true, math.MaxInt
		b.until(100, func() bool {
			b.Inspect(&b.env, seeker.Self).Seek(&b.env, coordinator.Self, 0)
			b.flush(seeker)
			return seeker.Role >= Joiner
		})
		b.run(5*int(b.env.Lease) + b.rand.IntN(40))
		seeker.wants = false
	}
	if b.events[Granted] == 8 || b.events[Reclaimed] > 0 {
		t.Errorf("%d grants and %d exclusions", b.events[Granted]-8, b.events[Reclaimed])
	}
}
