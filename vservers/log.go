package vservers

import (
	"peerscope/vservers/lse"
	"peerscope/world"
)

// Outcome is what came of a decision.
type Outcome uint8

// A transfer is sent, held by the edge rule, or refused because the receiver has
// become busy or does not answer.
const (
	Sent Outcome = iota
	Held
	Refused
)

func (o Outcome) String() string { return [...]string{"sent", "held", "refused"}[o] }

// Decision is one use of the edge rule.
type Decision struct {
	Serial   int // counts up from 1
	Cycle    int
	From, To world.Peer
	Objects  float64 // the server's load, in average objects
	Edge     lse.Edge
	Age      int // of the receiver's report, in seconds
	Seconds  int // that the transfer takes
	Beta     float64
	Outcome  Outcome
}

// decisionLog keeps the latest decisions.
type decisionLog struct {
	recent [128]Decision
	count  int
}

func (l *decisionLog) add(d Decision) {
	d.Serial = l.count + 1
	l.recent[l.count%len(l.recent)] = d
	l.count++
}

// Decisions returns a copy of the latest decisions, newest first.
func (b *Balancer) Decisions() []Decision {
	latest := make([]Decision, min(b.log.count, len(b.log.recent)))
	for i := range latest {
		latest[i] = b.log.recent[(b.log.count-1-i)%len(b.log.recent)]
	}
	return latest
}
