package chord

import "peerscope/world/node"

// reports is what nodes leave for the observer. No rule decides anything by it.
type reports struct {
	outcomes node.Log[outcome] // of users' lookups
	changes  node.Log[change]
	copies   node.Log[copyChange]
	steps    node.Log[watchedStep]
	watched  watchedLookup // the observer chooses it
}

// A change is one of a node's two pointers, or the end of its wait for another node.
type change struct {
	at             node.Time
	node, from, to ref
	sender         node.Peer
	kind           changeKind
}

type changeKind uint8

const (
	newSuccessor changeKind = iota
	newPredecessor
	foundSilent // from was
)

func (n *member) report(kind changeKind, from, to ref) {
	if n.c != nil { // or the observer is wiring the ring
		n.env.reports.changes.Add(&n.c.Host, change{n.c.TrueNow(), n.self, from, to, n.sender, kind})
	}
}

type outcome struct {
	key                    ID
	began, answered, ended node.Time
	owner                  ref
	hops, timeouts         uint8
	found                  bool
	// gaveUp is true of a lookup that ran into a limit, or that was not to be rerouted.
	gaveUp bool
}

func (n *member) reportLookup(m *message, owner ref, found bool) {
	gaveUp := max(m.hops, m.timeouts, m.passes) == maxSteps || m.timeouts > 0 && !n.env.Reroute
	n.env.reports.outcomes.Add(&n.c.Host, outcome{m.key, node.Time(m.note), n.c.TrueSent(), n.c.TrueNow(), owner, m.hops, m.timeouts, found, gaveUp})
}
