// Package messages is the screen of any protocol's messages: a space-time diagram, a log, and a peer's state.
package messages

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/tui/trace"
	"peerscope/world"
	"peerscope/world/node"
)

// Screen is the Messages screen.
var Screen = screen.DefineTracing(
	screen.Info{
		Name:  "Messages",
		About: "A line for each peer, an arrow for each message; time runs down. N steps one message and B one back. d drops the selected one, and / filters.",
		Words: []screen.Word{
			{Term: "lane", Meaning: "One peer's line. It is broken if the peer is gone, and dotted below the present. The lane called rest stands for all that have no room"},
			{Term: "arrow", Meaning: "A message, from where it was sent to the row on which it arrives. It is level if it took no time, or if there is too little room for slants"},
			{Term: "ms", Meaning: "When it arrives, in simulated milliseconds since the start. Rows are evenly spaced, so time is not"},
			{Term: "in flight", Meaning: "Sent, and not yet there. Its dot shows how far it has come"},
			{Term: "✕", Meaning: "It died: lost on the way, cut by a partition, or its receiver was dead. The sender is not told"},
			{Term: "●", Meaning: "It changed its receiver's state"},
			{Term: "timer ◆", Meaning: "An alarm that a peer set for itself, such as a timeout. Only those that change something are listed"},
			{Term: "routine", Meaning: "Upkeep that arrived and changed nothing"},
		},
	},
	filter, capture,
	func() screen.View[query, snapshot] { return &view{} },
)

type view struct {
	query  query
	cursor draw.Cursor
	// The cursor follows the last message, unless it was pinned elsewhere at the moment on show.
	pinned   bool
	moment   moment
	followed int        // the row that it was last put on
	chosen   world.Peer // by the arrows, in place of the selected message's receiver
	lanes    []lane     // as last drawn
}

// A moment tells one list of rows from another.
type moment struct {
	now          node.Time
	flying, rows int
	filter       trace.Filter
}

func (v *view) Query() query { return v.query }

// follow brings the cursor and the inspected peer into step with a snapshot, and with each other.
func (v *view) follow(s *snapshot) {
	if s.log == nil {
		return
	}
	if now := (moment{s.log.Now, s.flying, len(s.rows), s.log.Filter}); now != v.moment {
		v.moment, v.pinned, v.followed = now, false, max(s.flying-1, 0)
		v.cursor.Index = v.followed
	}
	v.pinned = v.pinned || v.cursor.Index != v.followed
	v.query.inspected = v.chosen
	if r := v.selected(s); r != nil && v.pinned && v.chosen == world.None {
		v.query.inspected = r.To
	}
}

func (v *view) selected(s *snapshot) *node.Record {
	if v.cursor.Index >= len(s.rows) {
		return nil
	}
	return s.rows[v.cursor.Index]
}

func (v *view) Draw(c draw.Canvas, s *snapshot) {
	v.follow(s)
	rows := c.Rows(draw.Flex(1), max(min(c.H/3, 12), min(c.H-6, 6), 0))
	v.drawLog(rows[0], s)
	columns := rows[1].Cols(max(min(c.W/2, 60), 0), draw.Flex(1))
	s.drawMessage(columns[0], v.selected(s))
	s.drawPeer(columns[1])
}

func (v *view) Keys(s *snapshot) []screen.Key {
	v.follow(s)
	r := v.selected(s)
	return slices.Concat(screen.CursorKeys(&v.cursor, len(s.rows), "row"), []screen.Key{
		{Names: "/", Label: "filter", Help: "Filter by peers, kinds, fates and a protocol, such as: p3 p7 ping lost",
			Do: func(ui screen.UI, _ int) {
				ui.Ask("Peers, kinds or protocol", strings.Join(strings.Fields(v.query.protocol+" "+v.query.peers+" "+v.query.kinds), " "),
					func(text string) error { return v.setFilter(text, s.protocols) })
			}},
		{Names: "d", Label: "drop", Help: "Lose the selected message, going back in time if it has arrived", Off: r == nil, Changes: true,
			Do: func(ui screen.UI, _ int) { s.intercept(ui, r, "drop", "dropped") }},
		{Names: "Z", Label: "hold", Help: "Let it arrive one cycle later", Off: r == nil, Changes: true,
			Do: func(ui screen.UI, _ int) { s.intercept(ui, r, "hold", "held for a cycle") }},
		{Names: "left right", Help: "Show the state of the previous or next lane's peer", Off: len(s.lanes) == 0,
			Do: func(_ screen.UI, which int) { v.choosePeer(s, screen.Sign(which)) }},
		{Names: "enter", Help: "Show only that peer's messages", Off: s.inspected.peer == world.None,
			Do: func(screen.UI, int) { v.query.peers = s.inspected.name }},
		{Names: "esc", Help: "Clear the filter, and follow the last message again", Do: func(screen.UI, int) { *v = view{} }},
		{Names: "[ ]", Help: "Show the previous or next protocol alone", Off: len(s.protocols) < 2, Do: func(_ screen.UI, which int) {
			all := append([]string{""}, s.protocols...)
			v.query.protocol = all[screen.Rotate(max(slices.Index(all, v.query.protocol), 0), which, len(all))]
			v.query.peers = s.numbered(v.query.peers)
		}},
		{Names: "v", Help: "Leave out routine messages, or show them again", Do: func(screen.UI, int) { v.query.story = !v.query.story }},
		{Names: "K", Label: "kill", Help: "Crash the peer whose state is shown", Off: !s.inspected.alive, Changes: true,
			Do: screen.Send(world.Event{Do: "kill"}.On(s.inspected.peer))},
	})
}

// numbered spells the chosen peers in the way that every protocol knows.
func (s *snapshot) numbered(peers string) string {
	if peers == "" {
		return ""
	}
	var names []string
	for _, slot := range s.log.Filter.Peers.Slots() {
		names = append(names, fmt.Sprint("p", slot))
	}
	return strings.Join(names, " ")
}

func (v *view) choosePeer(s *snapshot, by int) {
	lanes := slices.DeleteFunc(slices.Clone(v.lanes), func(l lane) bool { return l.peer == world.None })
	if len(lanes) > 0 {
		at := slices.IndexFunc(lanes, func(l lane) bool { return l.peer == cmp.Or(v.chosen, s.inspected.peer) })
		v.chosen = lanes[(max(at+by, -1)+len(lanes))%len(lanes)].peer
		v.query.inspected = v.chosen
	}
}

// peerName is a number, perhaps after p, or leading hex digits.
var peerName = regexp.MustCompile(`^(p?\d+|[0-9a-f]{4,})$`)

// filterWords splits typed text at spaces and commas, in lower case.
func filterWords(text string) []string {
	return strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
}

func (v *view) setFilter(text string, protocols []string) error {
	var protocol string
	var peers, kinds []string
	for _, word := range filterWords(text) {
		switch {
		case slices.Contains(protocols, word) && protocol != "" && protocol != word:
			return fmt.Errorf("name one protocol or none, not both %s and %s", protocol, word)
		case slices.Contains(protocols, word):
			protocol = word
		case peerName.MatchString(word) && word != string(node.Dead):
			peers = append(peers, word)
		default:
			kinds = append(kinds, word)
		}
	}
	if len(peers) > trace.MostPeers {
		return fmt.Errorf("name at most %d peers", trace.MostPeers)
	}
	v.query = query{protocol: protocol, peers: strings.Join(peers, " "), kinds: strings.Join(kinds, " "), story: v.query.story}
	v.chosen = world.None
	return nil
}

// intercept sends the event that picks out one message.
func (s *snapshot) intercept(ui screen.UI, r *node.Record, action, done string) {
	switch {
	case r.Kind == node.Timer:
		ui.Say("A timer is no message: it never leaves its peer.")
	case r.Central:
		ui.Say(r.Protocol + " plays all peers itself, so its messages cannot be caught one by one.")
	case trace.Died(r):
		ui.Say("That message dies anyway.")
	default:
		ui.SendBefore(r.Mark(), fmt.Sprintf("%s from %v to %v %s", r.Kind, r.From, r.To, done),
			world.Intercept(action, r, s.log.Millis(r.Sent)))
	}
}
