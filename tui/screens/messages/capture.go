package messages

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

type query struct {
	// These three are words, as the user typed them.
	protocol, peers, kinds string
	story                  bool
	inspected              world.Peer // None for the receiver of the last message
}

type snapshot struct {
	query     query
	log       *trace.Log
	protocols []string
	// rows are the past messages and then, from flying on, those in flight.
	rows   []*node.Record
	flying int
	// lanes come in the order in which they get room: the chosen peers, then their busiest partners.
	lanes     []lane
	chosen    int
	unknown   []string // names of no peer
	inspected inspection
}

type lane struct {
	peer  world.Peer
	name  string
	alive bool
}

// NameOf implements screen.Namer.
func (s *snapshot) NameOf(slot int) string {
	if i := slices.IndexFunc(s.lanes, func(l lane) bool { return l.peer.Slot() == slot }); i >= 0 && s.log.Filter.OwnNames {
		return "node " + s.lanes[i].name
	}
	return ""
}

type inspection struct {
	lane
	states []node.State
	last   *node.Record // the last message that it received
}

// protocolOf returns the one protocol whose messages are shown, or "".
func protocolOf(w *world.World, q query) string {
	if all := w.Settings().Protocols; len(all) == 1 {
		return all[0]
	}
	if w.Settings().Runs(q.protocol) {
		return q.protocol
	}
	return ""
}

// namerOf returns the protocol, if it is shown alone and has a name for every peer.
func namerOf(w *world.World, q query) trace.Namer {
	namer := trace.NamerOf(w, protocolOf(w, q))
	if namer == nil || len(w.Live()) > 0 && namer.Name(w.Live()[0]) == "" {
		return nil
	}
	return namer
}

// choose reads the peers' names. Without any, it takes all of a small world, or the first peer.
func choose(w *world.World, q query) (peers trace.Peers, unknown []string) {
	namer := namerOf(w, q)
	for name := range strings.FieldsSeq(q.peers) {
		number, numbered := strings.CutPrefix(name, "p")
		slot, err := strconv.Atoi(number)
		switch {
		case namer != nil && !numbered && namer.Named(name) != world.None:
			peers = peers.With(namer.Named(name).Slot())
		case (namer == nil || numbered) && err == nil && slot >= 0 && slot < w.Slots():
			peers = peers.With(slot)
		default:
			unknown = append(unknown, name)
		}
	}
	for slot := 0; peers.Len() == 0 && w.Slots() > trace.MostPeers && slot < w.Slots(); slot++ {
		if w.PeerAt(slot) != world.None {
			peers = peers.With(slot)
		}
	}
	return peers, unknown
}

func filter(w *world.World, q query) (trace.Filter, bool) {
	peers, _ := choose(w, q)
	source := trace.Source{Protocol: protocolOf(w, q), Peers: peers, Among: peers.Len() > 1, OwnNames: namerOf(w, q) != nil, Story: q.story}
	return trace.Filter{Source: source, Kinds: q.kinds, AnySpeed: true}, true
}

func capture(w *world.World, q query, log *trace.Log) snapshot {
	s := snapshot{query: q, log: log, protocols: slices.Clone(w.Settings().Protocols), rows: log.Shown()}
	_, s.unknown = choose(w, q)
	s.flying = len(s.rows)
	for _, r := range log.Flying {
		if log.Filter.Shows(r) {
			s.rows = append(s.rows, r)
		}
	}
	namer := namerOf(w, q)
	laneOf := func(p world.Peer) lane {
		l := lane{p, log.Name(p), p == world.None || w.Alive(p)}
		if namer != nil && p != world.None {
			l.name = cmp.Or(namer.Name(p), "?")
		}
		return l
	}
	for _, p := range s.lanePeers(w) {
		s.lanes = append(s.lanes, laneOf(p))
	}
	p := q.inspected
	if p == world.None && s.flying > 0 {
		p = s.rows[s.flying-1].To
	} else if p == world.None && len(s.lanes) > 0 {
		p = s.lanes[0].peer
	}
	if p != world.None {
		s.inspected = inspect(w, laneOf(p), log)
	}
	return s
}

// lanePeers returns the chosen peers and then their partners, and notes how many are chosen.
func (s *snapshot) lanePeers(w *world.World) []world.Peer {
	slots := s.log.Filter.Peers.Slots()
	if len(slots) == 0 {
		for slot := range min(w.Slots(), trace.MostPeers) {
			slots = append(slots, slot)
		}
	}
	var peers, partners []world.Peer
	for _, slot := range slots {
		if p := w.PeerAt(slot); p != world.None {
			peers = append(peers, p)
		}
	}
	s.chosen = len(peers)
	counts := map[world.Peer]int{}
	for _, r := range s.rows {
		for _, p := range [...]world.Peer{r.From, r.To} {
			counts[p]++
			if counts[p] == 1 && !slices.Contains(peers, p) {
				partners = append(partners, p)
			}
		}
	}
	slices.SortFunc(partners, func(a, b world.Peer) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	return append(peers, partners...)
}

func inspect(w *world.World, l lane, log *trace.Log) inspection {
	in := inspection{lane: l}
	for _, r := range slices.Backward(log.Past) {
		if r.To == l.peer && r.Fate == node.Delivered {
			in.last = r
			break
		}
	}
	if !l.alive {
		return in
	}
	for _, state := range w.Network().States(l.peer, log.Filter.OwnNames) {
		switch {
		case log.Filter.Protocol != "" && state.Protocol != log.Filter.Protocol:
		case in.last != nil && state.Protocol == in.last.Protocol:
			in.states = slices.Insert(in.states, 0, state)
		default:
			in.states = append(in.states, state)
		}
	}
	if w.Config().Workload.Arrivals != "none" {
		in.states = append(in.states, node.State{Protocol: "peer", Fields: []node.Field{
			{Name: "type", Value: world.TypeName(w.Type(l.peer))},
			{Name: "capacity", Value: draw.Number(w.Rate(l.peer))},
			{Name: "requests queued", Value: strconv.Itoa(w.Requests().Length(l.peer))},
		}})
	}
	return in
}
