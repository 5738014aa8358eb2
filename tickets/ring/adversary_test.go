package ring

import (
	"flag"
	"slices"
	"testing"

	"peerscope/world"
)

var rounds = flag.Int("rounds", 50_000, "adversarial rounds")

// An adversary tests safety under what a hunt cannot do: witnesses that forget, and cuts of single links.
type adversary struct {
	*rig
	seed int64
	// Chances per round.
	upset, crashing, forgetting, changingMind float64
}

func newAdversary(seed int64, flaw Flaw) *adversary {
	r := world.NewRand(seed, "adversary")
	pick := func(from ...float64) float64 { return from[r.IntN(len(from))] }
	c := Config{
		Tickets: 2 + r.IntN(15), K: int(pick(1, 1, 2, 2, 3)), Lease: pick(4, 6, 6, 12),
		BeatEvery: pick(1, 1, 2), Drift: pick(0, 0.05, 0.3), Flaw: flaw,
	}
	a := &adversary{
		rig: newRig(seed, c, 3+r.IntN(c.Tickets+2)), seed: seed,
		upset: pick(0.02, 0.05, 0.2), crashing: pick(0, 0.005, 0.02), forgetting: pick(0, 0.02), changingMind: pick(0.02, 0.1, 0.4),
	}
	for _, p := range a.live {
		p.wants = true
	}
	return a
}

func (a *adversary) play(rounds int) {
	for i := 0; i < rounds && a.conflict == nil; i++ {
		if a.rand.Chance(a.upset) {
			a.upsetNetwork()
		}
		if a.rand.Chance(a.changingMind) {
			a.anyone().wants = a.rand.Chance(0.6)
		}
		if p := a.anyone(); a.rand.Chance(a.crashing) {
			if a.rand.Chance(0.3) {
				p.ShutDown(&a.env)
				a.flush(p)
			}
			a.crash(p)
			a.spawn().wants = true
		}
		if p := a.anyone(); a.rand.Chance(a.forgetting) {
			p.table = p.table[:a.rand.IntN(len(p.table)+1)]
		}
		a.step()
	}
}

func (a *adversary) upsetNetwork() {
	r, p := a.rand, a.anyone()
	switch r.IntN(12) {
	case 0:
		a.conditions = conditions{0.4 * r.Float64(), 0.2 * r.Float64(), r.IntN(3), 0.2 * r.Float64()}
	case 1:
		sides := 2 + r.IntN(2)
		for _, q := range a.live {
			q.side = r.IntN(sides)
		}
	case 2:
		p.deaf = true
	case 3:
		p.mute = true
	case 4:
		p.side = int(p.Self) + 3
	case 5:
		p.pausedUntil = a.round + r.IntN(40)
	case 6:
		for range len(a.live) * r.IntN(len(a.live)) / 2 {
			a.cuts[[2]Peer{a.anyone().Self, a.anyone().Self}] = true
		}
	case 9:
		a.env.Lease = float64(4 + r.IntN(9))
		a.heal()
	case 7, 8:
		a.conditions = conditions{loss: 0.05 * r.Float64()}
		fallthrough
	default:
		a.heal()
	}
}

const adversaryRounds = 500

func TestNoTicketIsEverHeldTwice(t *testing.T) {
	var events [Abandoned + 1]int
	played := 0
	for seed := int64(0); played < *rounds; seed++ {
		a := newAdversary(seed, Sound)
		// A dead core proves nothing, so its rounds do not count.
		for alive := true; alive && a.round < 2*adversaryRounds; played += 50 {
			a.play(50)
			if a.conflict != nil {
				t.Fatalf("seed %d, round %d: %v", seed, a.round, a.conflict)
			}
			alive = slices.ContainsFunc(a.ranges(), func(r Range) bool { return r.State <= Suspended })
			for _, p := range a.live {
				if p.Witnessing() > a.env.TableLimit() {
					t.Fatalf("seed %d: a table of %d entries", seed, p.Witnessing())
				}
			}
		}
		for event, n := range a.events {
			events[event] += n
		}
	}
	t.Logf("%d rounds: %d joins, %d leaves, %d exclusions, %d abandoned",
		played, events[Granted], events[HandedOver], events[Reclaimed], events[Abandoned])
	if min(events[Granted], events[HandedOver], events[Reclaimed], events[Abandoned]) < played/500 {
		t.Error("the adversary leaves part of the protocol idle")
	}
}

// A hunt catches the other flaws. These need its rarest faults, or those that it lacks.
func TestCheckerCatchesTheSubtleFlaws(t *testing.T) {
	for name, flaw := range map[string]Flaw{"no drift margin": NoDriftMargin, "loose handover": LooseHandover, "reused seats": ReusedSeats} {
		t.Run(name, func(t *testing.T) {
			for seed := range int64(5000) {
				a := newAdversary(seed, flaw)
				if a.play(adversaryRounds); a.conflict != nil {
					return
				}
			}
			t.Error("not caught")
		})
	}
}
