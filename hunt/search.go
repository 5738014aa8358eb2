package hunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"peerscope/internal/parallel"
	"peerscope/world"
)

// Report is what a search did, up to its first failure.
type Report struct {
	Runs, Cycles int
	// Recoveries counts the runs in which recovery was demanded, some peer was left, and no Excuser was excused.
	Recoveries int
	// Faults counts, by the name of a kind, the runs that had it, and RecoveriesAfter those of them that demanded recovery.
	Faults, RecoveriesAfter map[string]int
	// Varied lists the keys that were drawn.
	Varied []string
	// Failure is nil if nothing was found.
	Failure *Failure
}

// Failure is a run that broke a protocol.
type Failure struct {
	// Run is its number, from 1, among those of all shards.
	Run int
	// Scenario ends in the cycle of the violation. A panic counts as one of
	// the protocol "panic", and a cycle that does not end as one of the protocol "hang".
	Scenario  *world.Scenario
	Violation world.Violation

	recipe *recipe
}

type outcome struct {
	run
	verdict
	recipe *recipe
}

// ballastBytes are allocated and never touched. Small worlds leave so little alive
// that the garbage collector would otherwise run all the time.
const ballastBytes = 16 << 20

var errFound = errors.New("found")

// Search plays the runs on all cores, and stops at the first that fails. If the
// context ends first, the report holds those that were finished.
func (h *Hunt) Search(ctx context.Context) (Report, error) {
	o, report := h.options, Report{Faults: map[string]int{}, RecoveriesAfter: map[string]int{}}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	number := func(i int) int { return o.Shard + i*o.Shards }
	err := parallel.InOrder(ctx, (o.Runs-o.Shard+o.Shards)/o.Shards,
		func(i int) (outcome, error) { return h.attempt(ctx, number(i)) },
		func(i int, result outcome) {
			if report.Failure != nil {
				return
			}
			report.add(result)
			if result.violation != nil {
				report.Failure = h.failure(number(i), result)
				stop(errFound)
			}
		})
	if report.Failure != nil {
		err = nil
	}
	slices.Sort(report.Varied)
	return report, err
}

func (h *Hunt) attempt(ctx context.Context, number int) (result outcome, err error) {
	err = h.firstValid(number, func(rec *recipe) (err error) {
		result, err = h.drawAndPlay(ctx, rec)
		return err
	})
	return result, err
}

func (h *Hunt) drawAndPlay(ctx context.Context, rec *recipe) (outcome, error) {
	s := h.newScheduler(rec, rec.drawSeed)
	s.addRandomFaults()
	r := h.build(rec)
	for range s.aims() {
		from, to := s.window()
		seen, v, err := h.watch(ctx, r, from, to)
		if err != nil || v.violation != nil {
			return outcome{r, v, rec}, err
		}
		s.aimAt(seen)
		r = h.build(rec)
	}
	var excused atomic.Bool // a run that hangs is never waited for
	v, err := h.play(ctx, r.scenario, func(w *world.World) bool {
		over := r.over(w)
		excused.Store(over && isExcused(w))
		return over
	})
	result := outcome{r, v, rec}
	result.demandsRecovery = r.demandsRecovery && !excused.Load()
	return result, err
}

// isExcused reports whether nobody is left to recover, or a protocol need not.
func isExcused(w *world.World) bool {
	return len(w.Live()) == 0 || slices.ContainsFunc(world.FindAll[Excuser](w), Excuser.Excused)
}

func (r *Report) add(o outcome) {
	r.Runs++
	r.Cycles += o.cycles
	if o.demandsRecovery {
		r.Recoveries++
	}
	for _, name := range o.kinds.Names() {
		r.Faults[name]++
		if o.demandsRecovery {
			r.RecoveriesAfter[name]++
		}
	}
	for _, c := range o.choices {
		if len(c.plainer) > 0 && !slices.Contains(r.Varied, c.key) {
			r.Varied = append(r.Varied, c.key)
		}
	}
}

// failure leaves out what comes after the violation, and what is expected of other protocols.
func (h *Hunt) failure(number int, o outcome) *Failure {
	s, v := o.scenario.Clone(), *o.violation
	s.Cycles = max(1, v.Cycle)
	s.Events = inOrder(slices.DeleteFunc(s.Events, func(e world.Event) bool {
		missed := cmp.Or(e.Key, v.Protocol) == v.Protocol && strings.HasPrefix(v.Text, unrecovered)
		return e.At > s.Cycles || e.Do == "expect-recovery" && !missed
	}))
	s.Name = h.base.Name + "-failure"
	s.About = fmt.Sprintf("Found by a hunt. In cycle %d, %s: %s.", v.Cycle, v.Protocol, v.Text)
	return &Failure{number, s, v, o.recipe}
}
