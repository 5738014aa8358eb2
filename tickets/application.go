package tickets

import (
	"fmt"

	"peerscope/newscast"
	"peerscope/tickets/ring"
	"peerscope/world/node"
)

// An application is the node that uses its peer's ticket. It is a layer of its
// own, with its own random stream and traffic, so it changes nothing in the ring.
// It ages events by their time of birth, so it assumes synchronised clocks, which the ring does not.
type application struct {
	joined node.Time
	state  *applicationState // nil while no application runs
}

type applicationState struct {
	since node.Time // when this application began
	gossiper
	causalPeer
}

type applicationEnv struct {
	settings *Settings
	metrics  *metrics
	groups   *groups
	peers    node.Local[peer]
	// running is the application, which began at since.
	running string
	since   node.Time
	// neverWaits delivers an event before its causes, for testing the checker.
	neverWaits bool

	// reports is for the observer. No node reads it.
	reports []activity

	// These carry nothing from one call to the next.
	ring        ring.Env
	merger      newscast.Merger
	request     [2 * markWords]uint64
	spareClocks []clock
}

// An activity is a publication or, of a causal event, a delivery.
type activity struct {
	peer      node.Peer
	published bool
	epidemic  epidemic
	event     eventID
}

type appKind uint8

const (
	rumours      appKind = iota // the payload is a gossip buffer
	causalEvent                 // the payload is the sender's clock just before
	fetch                       // send me the ticket's events after the payload's first mark, up to its second
	cacheRequest                // the two halves of a Newscast exchange
	cacheReply
)

// An appMessage is an application's message.
type appMessage struct {
	kind     appKind
	epidemic epidemic
	ticket   int16
	eventID
	mark mark
}

// appTrafficClass counts Newscast apart from the applications' own messages.
func appTrafficClass(m *appMessage) int {
	if m.kind >= cacheRequest {
		return 1
	}
	return 0
}

// Describe names a message for a trace.
func (m *appMessage) Describe(payload []uint64) (kind, detail string) {
	switch m.kind {
	case rumours:
		return "rumours", fmt.Sprint("events: ", len(payload), when(m.epidemic == open, ", without tickets"))
	case cacheRequest, cacheReply:
		return newscast.Describe(m.kind == cacheReply, payload)
	case causalEvent:
		return "event", fmt.Sprintf("%v of ticket %d, by %v", m.mark, m.ticket, m.sender)
	}
	return "fetch", fmt.Sprintf("ticket %d after %v up to %v", m.ticket, clock(payload).at(0), clock(payload).at(1))
}

type applicationContext = node.Context[appMessage, applicationEnv]

func (a *application) Start(c *applicationContext) { a.joined = c.TrueNow() }

func (a *application) Turn(c *applicationContext) {
	if c.Env.running == NoApplication {
		a.state = nil
		return
	}
	s, proc := a.current(c), c.Env.peers.On(&c.Host).process
	publishes, holds := proc != nil && proc.wants && c.Rand().Chance(c.Env.settings.Rate), false
	if publishes {
		c.Env.ring.Now = c.Now().InCycles()
		holds = proc.Holds(&c.Env.ring)
	}
	if c.Env.running == Gossip {
		s.refreshCache(c)
		s.gossip(c, limited, holds)
		s.gossip(c, open, publishes)
		return
	}
	s.deliverHeld(c)
	s.fetchCauses(c)
	s.expireLog(c)
	if holds {
		s.publish(c, proc)
	}
}

func (a *application) Receive(c *applicationContext, from node.Peer, m *appMessage) {
	if c.TrueSent() < c.Env.since {
		return // of an earlier application
	}
	switch s := a.current(c); m.kind {
	case rumours:
		s.hear(c, m.epidemic, c.Payload())
	case causalEvent:
		s.onEvent(c, m)
	case fetch:
		s.onFetch(c, from, m)
	case cacheRequest:
		c.SendWith(from, appMessage{kind: cacheReply}, s.cache.Answer(&c.Host, &c.Env.merger, 0))
	case cacheReply:
		s.cache.Accept(&c.Host, &c.Env.merger, from)
	}
}

// current returns the state for the application that runs now.
func (a *application) current(c *applicationContext) *applicationState {
	if a.state == nil || a.state.since != c.Env.since {
		a.state = &applicationState{since: c.Env.since}
		if c.Env.running == Causal && a.joined <= c.Env.since {
			a.state.startClock(c)
		}
	}
	return a.state
}

// application returns the one that runs now.
func (t *Protocol) application() string {
	if t.applications == nil {
		return NoApplication
	}
	return t.applications.Env().running
}

// switchApplication starts the application afresh when its setting has changed.
func (t *Protocol) switchApplication() {
	if t.application() == t.settings.Application {
		return
	}
	if t.applications == nil {
		t.addApplications()
	}
	e := t.applications.Env()
	e.running, e.since = t.settings.Application, t.w.Network().Now()
	for _, c := range t.clusters {
		c.gossiped, c.deliveries = [2][]cohort{}, deliveries{}
	}
}

func (t *Protocol) addApplications() {
	e := &applicationEnv{settings: t.settings, metrics: t.metrics, groups: t.peers.Env().groups, peers: t.peers.Local(), ring: t.ringEnv}
	t.applications = node.Add[application, appMessage](t.w.Network(), e, t.metrics.applicationTraffic, t.metrics.samplingTraffic)
	t.applications.Classify(appTrafficClass)
	t.applications.Reserve(newscast.Words(t.settings.cacheSize()))
}
