package vservers

import (
	"cmp"
	"slices"

	"peerscope/chord"
	"peerscope/world"
)

// A Scheme is a way for senders and receivers to find each other.
type Scheme struct {
	Name, About string
	// Reconstructed marks a scheme written from its usual description, without its paper's text.
	Reconstructed bool

	// A peer follows one rule once a period, and the other after a transfer or an
	// alarm leaves it overloaded.
	periodically, urgently func(*Balancer, world.Peer)
	// alarm, if set, gives the utilization whose crossing wakes a peer.
	alarm func(*Settings) float64
	// prefer, if set, puts a sender's replies in the order in which it tries them.
	prefer func(*Balancer, world.Peer, []report)
	// match, if set, is what a directory does once a period.
	match func(*Balancer, *directory)
}

var schemes = []Scheme{
	{
		Name: "domain", About: "the paper's: a sender tries its neighbours, nearest first",
		periodically: (*Balancer).probeDomain, urgently: (*Balancer).probeDomain, prefer: (*Balancer).nearestFirst,
	},
	{
		Name: "roomiest", About: "ours: a sender acts at once and tries the roomiest neighbour first",
		periodically: (*Balancer).probeDomain, urgently: (*Balancer).probeDomain, prefer: (*Balancer).roomiestFirst,
		alarm: func(s *Settings) float64 { return s.Upper },
	},
	{
		Name: "one-to-one", About: "Rao's: a light peer offers itself to one other", Reconstructed: true,
		periodically: (*Balancer).volunteer,
	},
	{
		Name: "one-to-many", About: "Rao's: a heavy peer asks a directory of light ones", Reconstructed: true,
		periodically: (*Balancer).registerOrAsk, urgently: (*Balancer).askDirectory,
	},
	{
		Name: "many-to-many", About: "Rao's: directories pack shed servers by best fit", Reconstructed: true,
		periodically: (*Balancer).reportIfUneven, match: (*Balancer).packTightly,
	},
	{
		Name: "directories", About: "Godfrey's: directories level utilization, at once in an emergency", Reconstructed: true,
		periodically: (*Balancer).reportToEmptier, urgently: (*Balancer).raiseEmergency, match: (*Balancer).packEvenly,
		alarm: func(*Settings) float64 { return 1 },
	},
	{Name: "none", About: "no balancing"},
}

// Schemes lists the schemes.
func Schemes() []Scheme { return slices.Clone(schemes) }

func (b *Balancer) scheme() *Scheme {
	return &schemes[slices.IndexFunc(schemes, func(s Scheme) bool { return s.Name == b.settings.Scheme })]
}

// Scheme returns the scheme in force.
func (b *Balancer) Scheme() Scheme { return *b.scheme() }

// report is what a peer said about itself. It is out of date when it is used.
type report struct {
	peer  world.Peer
	cycle int
	host
}

func (b *Balancer) reportOf(p world.Peer) report { return report{p, b.w.Cycle(), *b.host(p)} }

// room is the load that a peer can take without becoming overloaded.
func (b *Balancer) room(h *host) float64 { return -b.excess(h) }

func (b *Balancer) wantsToSend(p world.Peer) bool {
	h := b.host(p)
	return !h.busy && h.servers > 1 && b.excess(h) > 0
}

func (b *Balancer) canReceive(h *host) bool { return !h.busy && b.deficit(h) > 0 }

// probeDomain is steps 1 and 2 of the paper's algorithm. The domain is the
// neighbours who can answer while the sender is probably still overloaded.
func (b *Balancer) probeDomain(p world.Peer) {
	if !b.wantsToSend(p) {
		return
	}
	domain, farthest := b.fingers(p, b.settings.Probes), 0.0
	for _, neighbour := range domain {
		farthest = max(farthest, b.roundTrip(p, neighbour))
	}
	if fall, beta := b.fall(b.host(p)), b.settings.Beta; beta > 0 && fall.Survival(farthest) < beta {
		domain = slices.DeleteFunc(domain, func(q world.Peer) bool { return fall.Survival(b.roundTrip(p, q)) < beta })
	}
	for _, neighbour := range domain {
		if b.net.Send(p, neighbour) {
			b.replies.Post(neighbour, p, b.reportOf(neighbour))
		}
	}
}

func (b *Balancer) nearestFirst(p world.Peer, round []report) {
	slices.SortFunc(round, func(x, y report) int { return cmp.Compare(b.w.Latency(p, x.peer), b.w.Latency(p, y.peer)) })
}

// volunteer is Rao's one-to-one scheme.
func (b *Balancer) volunteer(p world.Peer) {
	if b.canReceive(b.host(p)) {
		for _, other := range b.fingers(p, 1) {
			b.replies.Post(p, other, b.reportOf(p))
		}
	}
}

// readReplies has each sender consider together the reports that reach it together.
func (b *Balancer) readReplies() {
	sender := world.None
	b.replies.Deliver(func(_, to world.Peer, r *report) {
		if to != sender {
			b.tryReceivers(sender)
			sender = to
		}
		if b.canReceive(&r.host) {
			b.round = append(b.round, *r)
		}
	})
	b.tryReceivers(sender)
}

// tryReceivers is steps 3 and 4: the sender goes through the round until a transfer starts.
func (b *Balancer) tryReceivers(p world.Peer) {
	round := b.round
	b.round = b.round[:0]
	if len(round) == 0 || !b.wantsToSend(p) {
		return
	}
	if prefer := b.scheme().prefer; prefer != nil {
		prefer(b, p, round)
	}
	b.held = b.appendHoldings(b.held[:0], p)
	for _, r := range round {
		i := choose(b.held, b.excess(b.host(p)), b.room(&r.host))
		if i >= 0 && b.decide(order{from: p, to: r, server: b.held[i]}) {
			return
		}
	}
}

// holding is a server as its host described it.
type holding struct {
	index int32
	id    chord.ID
	load  int64
	entry int // in a directory, the place of its host's report
}

func (b *Balancer) appendHoldings(list []holding, p world.Peer) []holding {
	for _, i := range b.serversOf(p) {
		list = append(list, holding{index: i, id: b.id(i), load: b.server(i).load})
	}
	return list
}

// choose is the paper's choice among the servers that fit in the room: the
// lightest that ends the overload or, failing that, the heaviest. It returns -1
// if none with any load fits.
func choose(servers []holding, excess, room float64) int {
	best, bestLoad := -1, 0.0
	for i, s := range servers {
		load := float64(s.load)
		better := load > bestLoad
		if bestLoad >= excess {
			better = load >= excess && load < bestLoad
		}
		if better && load <= room {
			best, bestLoad = i, load
		}
	}
	return best
}
