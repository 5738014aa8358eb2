package balancers

import (
	"math"

	"peerscope/world/node"
	"peerscope/world/overlay"
)

// peer is one peer's node. It has the state of every scheme, and uses one's.
type peer struct {
	// unplaced counts the requests from clients on which it has yet to decide.
	unplaced int
	// began is when the request in service started.
	began node.Time
	// evenRun is how many requests in a row have taken the mean time, up to steadyAfter.
	evenRun uint8

	peerCache
	membership
	star *star // while it is a hub

	asked   uint32        // numbers its probes and thefts
	choices []choice      // under two choices
	answers []probeAnswer // under Prequal, the oldest first
	thief
}

// Start has a newcomer act at once, and not in its first turn.
func (p *peer) Start(c *context) {
	if c.Env.scheme == off {
		return
	}
	c.After(0, message{kind: begin})
	p.greetContacts(c)
}

// Turn is the scheme's upkeep. Its real work is done as requests come and go.
func (p *peer) Turn(c *context) {
	s := c.Env.scheme
	if s.gossips() {
		p.gossip(c)
	}
	switch {
	case s.hasHubs():
		p.maintainStar(c)
	case s == stealing:
		p.trySteal(c)
	case s == prequal:
		p.sendProbes(c, 1)
	}
	p.place(c)
}

// Arrived implements node.Worker.
func (p *peer) Arrived(c *context, n int) {
	p.noteGain(c, n)
	p.unplaced += n
	p.place(c)
}

// Finished implements node.Worker.
func (p *peer) Finished(c *context, _ int) {
	foreseen := p.steady(c)
	cost := (c.Now() - p.began).InCycles() * c.Rate()
	if math.Abs(cost-1) < 0.01 {
		p.evenRun = min(p.evenRun+1, steadyAfter)
	} else {
		p.evenRun = 0
	}
	p.began = c.Now()
	switch s := c.Env.scheme; {
	case s == stealing:
		p.trySteal(c)
	case s == idleQueue:
		p.offerRoom(c)
	case s.bindsLate() && p.isHub(c):
		p.dealSoon(c)
	case s.bindsLate() && (!foreseen || !p.steady(c)):
		p.report(c, 0)
	}
}

// Receive hands a message to its rule.
func (p *peer) Receive(c *context, from node.Peer, m *message) {
	c.Env.moves.Note(&c.Host)
	p.noteGain(c, c.Received())
	if c.Env.scheme == off {
		return
	}
	switch m.kind {
	case begin:
		p.unplaced = c.QueueLength()
		p.Turn(c)
	case hello:
		p.onHello(c, from, m)
	case gossip, gossipReply:
		p.onGossip(c, from, m)
	case transfer:
		p.onTransfer(c)
	case probe:
		c.Send(from, p.status(c, probeReply, m.n))
	case probeReply:
		p.onProbeReply(c, from, m)
	case probesDue:
		p.onProbesDue(c, m)
	case steal:
		p.onSteal(c, from, m)
	case loot, stealDue:
		p.onLoot(c, from, m)
	default:
		p.receiveAboutHubs(c, from, m)
	}
}

// place decides where the new requests go. They wait while the peer knows nobody.
func (p *peer) place(c *context) {
	p.unplaced = min(p.unplaced, c.Movable())
	s := c.Env.scheme
	if p.unplaced == 0 || s == off || s.gossips() && len(p.entries) == 0 || s.bindsLate() && !p.hasHub() {
		return
	}
	arrived, excess := p.unplaced, p.unplaced-p.keepable(c, p.unplaced)
	p.unplaced = 0
	switch s {
	case weightedRandom, stealing:
		p.scatter(c, excess)
	case twoChoices:
		p.probeTwice(c, excess)
	case prequal:
		p.placeByProbes(c, arrived, excess)
	case idleQueue:
		p.placeOnIdle(c, excess)
	default:
		p.passOn(c, excess)
	}
}

// keepable is the rule that every scheme shares: keep those of the n newest requests that will finish soon.
func (p *peer) keepable(c *context, n int) int {
	ahead := max(0, p.work(c)-float64(n))
	mostAhead := (c.Env.Keep*c.Rate() - 1) / c.Env.Caution
	return min(n, max(0, int(math.Floor(mostAhead-ahead+1+roundoff))))
}

const (
	roundoff = 1e-4
	// steadyAfter is how many requests in a row must take the mean time before a peer expects it of the next.
	steadyAfter = 2
	// mostBatches bounds the messages that one event causes. Beyond it, one decision is for several requests.
	mostBatches = 64
)

func batchSize(requests int) int { return (requests + mostBatches - 1) / mostBatches }

// steady is whether the peer's requests take equal times, so that its queue can be foreseen.
func (p *peer) steady(c *context) bool { return c.Env.wholeCycles || p.evenRun == steadyAfter }

// noteGain records the start of service, if n requests have come to an empty queue.
func (p *peer) noteGain(c *context, n int) {
	if n > 0 && n == c.QueueLength() {
		p.began = c.Now()
	}
}

// work is the queue's length, less what a steady peer knows that it has done of the first.
func (p *peer) work(c *context) float64 {
	length := float64(c.QueueLength())
	if length == 0 || c.Env.wholeCycles || !p.steady(c) {
		return length
	}
	return length - min(1, (c.Now()-p.began).InCycles()*c.Rate())
}

// status returns a message that tells of the peer's queue and rate.
func (p *peer) status(c *context, k kind, n uint32) message {
	return message{kind: k, n: n, work: float32(p.work(c) - float64(p.undecided())), rate: float32(c.Rate()), steady: p.steady(c)}
}

// serviceClock is how many cycles of service have passed by a moment. Under unit costs it moves at each cycle's end.
func serviceClock(c *context, t node.Time) float64 {
	if c.Env.wholeCycles {
		return float64(t / node.Cycle)
	}
	return t.InCycles()
}

// timeout is how long an answer may take.
func timeout(c *context) node.Time { return c.RoundTrip() + c.Env.queueing }

// timeoutOver is how long an answer may take over known one-way delays. It is shorter only if nothing else can hold the answer up.
func timeoutOver(c *context, distance, outward node.Time) node.Time {
	if c.Env.punctual && distance > 0 {
		return min(timeout(c), max(distance*9/4, (distance+outward)*17/16))
	}
	return timeout(c)
}

// latency is how long the message being received took, in cycles.
func latency(c *context) float64 { return (c.Now() - c.Sent()).InCycles() }

func scratchOf(c *context) *scratch { return c.Env.scratch.On(&c.Host) }

// links returns the peer's neighbours of its type. The slice lasts until the next call.
func links(c *context) []overlay.Link {
	links, _ := c.Env.neighbours.OfOwnType(&c.Host, &scratchOf(c).links)
	return links
}
