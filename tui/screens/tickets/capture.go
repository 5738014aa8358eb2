package tickets

import (
	"slices"

	"peerscope/tickets"
	"peerscope/tickets/ring"
	"peerscope/tui/screen"
	"peerscope/tui/trace"
	"peerscope/world"
)

type query struct{ cluster, ticket int }

// summary is one cluster at a glance.
type summary struct {
	cycle, number, clusters int
	epoch                   uint32
	tickets                 []tickets.Ticket
	counts                  [tickets.Stranded + 1]int
	waiting                 int
	exclusions              []tickets.Exclusion
	status                  sentence
	// faults holds the owners that are dead, or cut off from most of their witnesses.
	faults   map[world.Peer]fault
	disputed map[int][]world.Peer
	// timeline has a row of tickets for each cycle up to this one, from firstTicket on.
	timeline    [][]tickets.Ticket
	firstTicket int
}

type fault int

const (
	crashed fault = iota + 1
	cutOff
)

type snapshot struct {
	log *trace.Log
	summary
	query       query
	settings    tickets.Settings
	config      ring.Config
	member      member
	partitioned bool
	past        screen.Past
}

// member is the coordinator of the selected ticket.
type member struct {
	ring.Range
	peer      world.Peer
	alive     bool
	running   bool // and still in this tenure
	l, r      []world.Peer
	witnesses []witness
}

type witness struct {
	peer                       world.Peer
	dead, forgot, fencing, cut bool
	lease                      float64 // cycles for which its last ALIVE still counts
}

const (
	timelineTickets = 128 // around the selected one
	chartCycles     = 600
)

func findCluster(w *world.World, cluster int) (*tickets.Protocol, *tickets.Cluster) {
	t, _ := world.Find[*tickets.Protocol](w)
	return t, t.Clusters()[min(cluster, len(t.Clusters())-1)]
}

func summarise(w *world.World, q query) summary {
	t, c := findCluster(w, q.cluster)
	s := summary{
		cycle: w.Cycle(), number: c.Number, clusters: len(t.Clusters()), epoch: c.Epoch, waiting: c.Waiting,
		tickets: slices.Clone(c.Tickets), exclusions: slices.Clone(c.Exclusions),
		firstTicket: max(0, min(q.ticket-timelineTickets/2, len(c.Tickets)-timelineTickets)),
	}
	s.noteFaults(w, c)
	for _, ticket := range s.tickets {
		s.counts[ticket.State]++
	}
	width := min(timelineTickets, len(c.Tickets))
	cells := make([]tickets.Ticket, 0, tickets.TimelineCycles*width)
	for cycle := max(0, s.cycle+1-tickets.TimelineCycles); cycle <= s.cycle; cycle++ {
		cells = append(cells, c.Past(cycle)[s.firstTicket:][:width]...)
	}
	s.timeline = slices.Collect(slices.Chunk(cells, width))
	s.status = status(w, t, c, &s)
	return s
}

// noteFaults shows a crash or a cut at once, before the cycle in which anyone can notice it.
func (s *summary) noteFaults(w *world.World, c *tickets.Cluster) {
	s.faults = map[world.Peer]fault{}
	if _, violations := w.Violations(); violations > 0 {
		s.disputed = c.Disputed()
	}
	for _, r := range c.Ranges() {
		p, heard := r.Record.Member.Peer, 0
		for _, seat := range r.Record.Witnesses.All() {
			if screen.CanTalk(w, p, seat.Peer) {
				heard++
			}
		}
		switch {
		case !w.Alive(p):
			s.faults[p] = crashed
		case heard < ring.Majority(r.Record.Witnesses.Len()):
			s.faults[p] = cutOff
		}
	}
	for i, t := range s.tickets {
		if s.faults[t.Coordinator] == crashed && t.State < tickets.Reclaiming {
			s.tickets[i].State = tickets.Reclaiming
		}
	}
}

// filter wants the messages of the selected member and of its predecessor, who would exclude it.
func filter(w *world.World, q query) (trace.Filter, bool) {
	_, c := findCluster(w, q.cluster)
	source := trace.Source{Protocol: tickets.Spec.Name, Story: true}
	if r := c.RangeAt(min(q.ticket, len(c.Tickets)-1)); r != nil {
		before := c.Tickets[(int(r.Record.Ticket)+len(c.Tickets)-1)%len(c.Tickets)].Coordinator
		source.Peers = source.Peers.With(r.Record.Member.Peer.Slot()).With(before.Slot())
	}
	return trace.Filter{Source: source}, true
}

// capturePane captures the first cluster that is in trouble, or else the first.
func capturePane(w *world.World) snapshot {
	t, _ := findCluster(w, 0)
	troubled := slices.IndexFunc(t.Clusters(), func(c *tickets.Cluster) bool { return c.StrandedFor > 0 })
	return capture(w, query{cluster: max(0, troubled)}, &trace.Log{})
}

func capture(w *world.World, q query, log *trace.Log) snapshot {
	t, c := findCluster(w, q.cluster)
	s := snapshot{
		summary: summarise(w, q), query: q, log: log, settings: *t.Settings(), config: t.Config(),
		partitioned: w.Network().Partitioned(), past: screen.Recent(w, chartCycles),
	}
	if r := c.RangeAt(min(q.ticket, len(c.Tickets)-1)); r != nil {
		s.member = inspect(w, t, r)
	}
	return s
}

func inspect(w *world.World, t *tickets.Protocol, r *ring.Range) member {
	id, env := r.Record.Member, ring.Env{Config: t.Config()}
	m := member{Range: *r, peer: id.Peer, alive: w.Alive(id.Peer)}
	node := ring.Running(&env, t, id)
	now := env.Now
	m.running = node != nil
	if m.running {
		sent := node.R(&env.Config)
		m.l, m.r = slices.Clone(node.L.All()), sent.All()
	}
	for _, seat := range r.Record.Witnesses.All() {
		entry := ring.SeatEntry(&env, t, id, seat)
		seen := witness{
			peer: seat.Peer, dead: !w.Alive(seat.Peer), cut: m.alive && !screen.CanTalk(w, id.Peer, seat.Peer),
			forgot: entry == nil, fencing: entry != nil && entry.Fenced(),
		}
		if m.running {
			until, _ := node.LastAlive(seat)
			seen.lease = max(0, until-now)
		}
		m.witnesses = append(m.witnesses, seen)
	}
	return m
}
