package chord

import (
	"slices"

	"peerscope/world/node"
)

// attempts is how often a node asks before it takes another for dead.
const attempts = 3

// attemptTimeout is never shorter than an answer can take.
func (e *env) attemptTimeout(roundTrip node.Time) node.Time {
	return max(e.timeout/attempts, roundTrip)
}

func (n *member) send(to ref, m *message, payload []uint64) {
	m.to, m.from, m.width = to.id(), n.id, n.env.width
	if len(payload) == 0 {
		n.c.Send(to.peer, *m)
	} else {
		n.c.SendWith(to.peer, *m, payload)
	}
}

func (n *member) reply(to ref, m *message, payload []uint64) {
	m.phase = reply
	n.send(to, m, payload)
}

// ask sends a request. Either onReply or onSilence follows, once.
func (n *member) ask(to ref, m *message) {
	m.ticket, m.attempt = n.host.tickets.Open(), 0
	n.attempt(to, m)
}

func (n *member) attempt(to ref, m *message) {
	m.phase = request
	n.send(to, m, n.silentIn(m))
	n.await(to, *m, n.env.attemptTimeout(n.c.RoundTrip()))
}

func (n *member) await(from ref, m message, wait node.Time) {
	m.phase, m.to, m.from, m.awaited = expired, n.id, from.id(), from.peer
	n.c.After(wait, m)
}

// onTimeout asks again, or gives up. A recursive lookup is not repeated as such.
func (n *member) onTimeout(m *message) {
	awaited := refTo(m.from, m.awaited)
	if m.kind != forward && m.attempt+1 < attempts {
		m.attempt++
		n.attempt(awaited, m)
		return
	}
	n.host.tickets.Close(m.ticket)
	n.onSilence(awaited, m)
}

// silence is a node that a lookup under way has waited for in vain.
type silence struct {
	key  ID
	note int64
	node ref
}

func (s silence) metBy(m *message) bool { return s.key == m.key && s.note == m.note }

func (n *member) noteSilence(m *message, silent ref) {
	extra := n.host.needExtra()
	extra.silences = append(extra.silences, silence{m.key, m.note, silent})
}

// silentIn returns, as a payload, the nodes that a lookup must avoid.
func (n *member) silentIn(m *message) []uint64 {
	if m.timeouts == 0 {
		return nil
	}
	refs, words := n.env.refs.On(&n.c.Host), n.env.words.On(&n.c.Host)
	*refs = (*refs)[:0]
	for _, s := range n.host.extra.silences {
		if s.metBy(m) {
			*refs = append(*refs, s.node)
		}
	}
	*words = slices.Grow((*words)[:0], wordsFor(len(*refs)))[:wordsFor(len(*refs))]
	copy(refsIn(*words), *refs)
	return *words
}

func (n *member) clearSilences(m *message) {
	if m.timeouts > 0 {
		n.host.extra.silences = slices.DeleteFunc(n.host.extra.silences, func(s silence) bool { return s.metBy(m) })
	}
}
