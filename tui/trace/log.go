package trace

import (
	"fmt"
	"slices"

	"peerscope/world"
	"peerscope/world/node"
)

// A Log is the recorded messages as of the moment on show. It is safe to keep in a snapshot.
type Log struct {
	Filter Filter
	// Past holds those that have met their fate, oldest first, and Flying those on their way, the next to arrive first.
	Past, Flying []*node.Record
	// Now is the moment. Within is true if it lies inside a cycle, and Stepped if just after the last of Past.
	Now             node.Time
	Within, Stepped bool
	// Ahead is true if the world is not as it was Now, but at the end of the cycle, as it is too large to replay.
	Ahead bool
	// Missing, if set, says why some or all messages are not here.
	Missing string

	millisPerCycle float64
	names          map[world.Peer]string
}

// A Namer is a protocol that has names of its own for peers.
type Namer interface {
	// Name returns "" if it has none for the peer, which may be dead.
	Name(p world.Peer) string
	// Named returns the peer of a name, or None.
	Named(name string) world.Peer
}

// NamerOf returns the protocol's, or nil.
func NamerOf(w *world.World, protocol string) Namer {
	namer, _ := w.Protocol(protocol).(Namer)
	return namer
}

// SetNames readies a log for wording, from the world at the end of its cycle.
func (l *Log) SetNames(w *world.World) {
	l.millisPerCycle = w.Network().Millis(node.Cycle)
	namer := NamerOf(w, l.Filter.Protocol)
	if namer == nil || !l.Filter.OwnNames {
		return
	}
	l.names = map[world.Peer]string{}
	for _, r := range slices.Concat(l.Past, l.Flying) {
		for _, p := range [...]world.Peer{r.From, r.To} {
			if _, known := l.names[p]; !known {
				l.names[p] = namer.Name(p)
			}
		}
	}
}

// unnamed stands for a peer that its protocol has no name for, such as one that left some time ago.
const unnamed = "its peer"

// Name returns what the sender or receiver of one of the messages is called.
func (l *Log) Name(p world.Peer) string {
	switch name := l.names[p]; {
	case name != "":
		return name
	case p == world.None:
		return "client"
	case l.names != nil:
		return unnamed
	}
	return p.String()
}

// Millis converts a time.
func (l *Log) Millis(t node.Time) float64 { return t.InCycles() * l.millisPerCycle }

// Progress returns the share of its way that a message has come.
func (l *Log) Progress(r *node.Record) float64 {
	return min(float64(l.Now-r.Sent)/float64(max(r.Arrived-r.Sent, 1)), 1)
}

// Shown returns the past messages that the filter shows, and the one just stepped to.
func (l *Log) Shown() []*node.Record {
	var shown []*node.Record
	for _, r := range l.Past {
		if l.Filter.Shows(r) || r == l.Step() {
			shown = append(shown, r)
		}
	}
	return shown
}

// Step returns the message that has just been stepped to, or nil.
func (l *Log) Step() *node.Record {
	if !l.Stepped {
		return nil
	}
	return l.Past[len(l.Past)-1]
}

// Sentence says what a message is for, and what became of it.
func (l *Log) Sentence(r *node.Record) string {
	from, to := l.Name(r.From), l.Name(r.To)
	text := r.Sentence
	switch {
	case text != "":
	case r.Kind == node.Timer:
		text = fmt.Sprintf("A timer runs out at %s.", to)
	case r.Detail == "":
		text = fmt.Sprintf("%s sends %s to %s.", from, r.Kind, to)
	default:
		text = fmt.Sprintf("%s sends %s to %s: %s.", from, r.Kind, to, r.Detail)
	}
	switch r.Fate {
	case node.Lost:
		text += " It is lost on the way."
	case node.Severed:
		text += " It cannot cross the cut."
	case node.Dead:
		text += " But " + to + " is gone."
	}
	return text
}

// Effect says what a message changed in its receiver, or returns "".
func (l *Log) Effect(r *node.Record) string {
	if len(r.Changes) == 0 {
		return ""
	}
	receiver := l.Name(r.To)
	if receiver == unnamed {
		receiver = "the receiver"
	}
	return "At " + receiver + ": " + Changes(r) + "."
}
