package world

import (
	"errors"
	"fmt"
	"slices"

	"peerscope/internal/table"
	"peerscope/internal/tomlfile"
)

// expectation is an expect or expect-recovery event that waits for its verdict.
type expectation struct {
	Event
	// held counts the latest cycles in a row in which the protocol was recovered, and wrong is what last kept it from that.
	held  int
	wrong string
}

// checkExpectable refuses an expectation of something that this world lacks,
// which a scenario alone cannot know.
func (w *World) checkExpectable(e Event) error {
	if e.Do == "expect" {
		var names []string
		for _, m := range w.Metrics() {
			names = append(names, m.Name)
		}
		if !slices.Contains(names, e.Key) {
			return tomlfile.Unknown("metric", e.Key, names)
		}
	}
	if e.Do == "expect-recovery" && len(w.recoverers(e.Key)) == 0 {
		if e.Key == "" {
			return errors.New("no protocol of this run defines its recovery")
		}
		if w.settings.Runs(e.Key) { // an event of a protocol that does not run does nothing
			return fmt.Errorf("%s does not define its recovery", e.Key)
		}
	}
	return nil
}

// recoverers lists the running protocols that define their recovery: all, or the one with a name.
func (w *World) recoverers(name string) []running {
	return slices.DeleteFunc(slices.Clone(w.protocols), func(r running) bool {
		_, defines := r.protocol.(Recoverer)
		return !defines || name != "" && name != r.name
	})
}

func (w *World) expect(e Event) {
	if e.Do == "expect" {
		w.expected = append(w.expected, expectation{Event: e})
		if e.At <= w.cycle { // cycle 0 has ended before any event is applied
			w.judgeExpectations()
		}
		return
	}
	// Each protocol may recover in a cycle of its own. At becomes the deadline.
	for _, r := range w.recoverers(e.Key) {
		w.expected = append(w.expected, expectation{Event: Event{At: e.At + int(e.Amount()), Do: e.Do, Key: r.name, Min: e.Min, Text: e.Text}})
	}
}

// Expecting reports whether an expect-recovery event still waits for a protocol.
func (w *World) Expecting() bool { return len(w.expected) > 0 }

func (w *World) judgeExpectations() {
	if len(w.expected) == 0 {
		return
	}
	open := w.expected[:0]
	for _, e := range w.expected {
		if e.Do == "expect" {
			w.judgeMetric(e.Event)
		} else if !w.judgeRecovery(&e) {
			open = append(open, e)
		}
	}
	w.expected = open
	w.metrics.Recount(w.violationCount)
}

func (w *World) judgeMetric(e Event) {
	row := w.Last()
	if isGraphMetric(e.Key) {
		row = w.withGraphNow(row)
	}
	switch value, known := row.Get(e.Key); {
	case !known:
		w.Violate("expect", "%s has no value, and should be %s%s", e.Key, e.Bounds(), remark(e))
	case !e.Allows(value):
		w.Violate("expect", "%s is %.6g, and should be %s%s", e.Key, value, e.Bounds(), remark(e))
	}
}

func (w *World) judgeRecovery(e *expectation) (closed bool) {
	e.held++
	if err := w.Protocol(e.Key).(Recoverer).Recovered(); err != nil {
		e.held, e.wrong = 0, err.Error()
	}
	switch {
	case e.held > 0 && e.Allows(float64(e.held)):
		return true
	case w.cycle < e.At:
		return false
	case e.held == 0:
		w.Violate(e.Key, "it has not recovered: %s%s", e.wrong, remark(e.Event))
	default:
		w.Violate(e.Key, "it has not recovered for %g cycles in a row; in cycle %d, %s%s", *e.Min, w.cycle-e.held, e.wrong, remark(e.Event))
	}
	return true
}

// remark is the event's own text, to end a violation with.
func remark(e Event) string {
	if e.Text == "" {
		return ""
	}
	return " (" + table.Printable(e.Text) + ")"
}
