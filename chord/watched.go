package chord

import "peerscope/world/node"

// watchedLookup is the one lookup whose steps are written down, to be drawn.
type watchedLookup struct {
	Trace
	origin node.Peer // None once it has ended
	began  node.Time
}

func (w *watchedLookup) is(m *message) bool {
	return m.purpose == answerUser && m.key == w.Key && node.Time(m.note) == w.began
}

// reportStep notes that a lookup reached a node as something or, with noWay, that it did not.
func (n *member) reportStep(m *message, from, to ID, as role) {
	w := &n.env.reports.watched
	if !w.is(m) || as == asOrigin {
		return
	}
	n.env.reports.steps.Add(&n.c.Host, watchedStep{Step: Step{stepKind(as), from, to, n.c.Millis(n.c.TrueNow() - w.began)}})
}

func (n *member) reportRestart(m *message) {
	if n.env.reports.watched.is(m) {
		n.env.reports.steps.Add(&n.c.Host, watchedStep{restarts: true})
	}
}

type watchedStep struct {
	Step
	restarts bool
}

func (w *watchedLookup) follow(s *watchedStep) {
	switch last := len(w.Steps) - 1; {
	case s.restarts:
		w.Steps = w.Steps[:0]
	case last < 0 || w.Steps[last].To != s.To || w.Steps[last].Kind != s.Kind: // or it is a repeat
		w.Steps = append(w.Steps, s.Step)
	}
}

func stepKind(as role) StepKind {
	switch as {
	case asOwner:
		return Delivered
	case noWay:
		return TimedOut
	}
	return Forwarded
}
