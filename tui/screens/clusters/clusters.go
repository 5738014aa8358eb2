// Package clusters is the screen that pictures the overlay, and its pane of the Overview.
package clusters

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"peerscope/tui/draw"
	"peerscope/tui/screen"
	"peerscope/world"
)

// Screen is the Clusters screen.
var Screen = screen.DefineTracing(
	screen.Info{
		Name:  "Clusters",
		About: "In Myconet, peers of a type gather around large hyphae, which share out their queues. Press x to see clusters form again, or enter to look inside one.",
		Words: words,
		Pane:  screen.Define(screen.Info{}, capturePane, func() screen.View[query, snapshot] { return &pane{} }),
	},
	filter, capture,
	func() screen.View[query, snapshot] { return &view{picture: picture{maxPeers: firstMaxPeers}} },
)

var words = []screen.Word{
	{Term: "type", Meaning: "The service that a peer offers, named by a letter. Only peers of one type can share requests"},
	{Term: "overlay", Meaning: "The links between peers. Places in the picture follow from them alone"},
	{Term: "cluster", Meaning: "Peers of one type that are linked, directly or not. One for each type is best"},
	{Term: "biomass •", Meaning: "An ordinary peer, which hangs on one hypha"},
	{Term: "hypha", Meaning: "A superpeer: one of high capacity, which holds biomass. Extending △ takes newcomers, branching ◆ is growing, and immobile ■ is full"},
	{Term: "capacity", Meaning: "The requests that a peer serves in a cycle"},
	{Term: "queue", Meaning: "The requests that wait at a peer. Charts give the cycles that it needs to serve them, longest first"},
	{Term: "✕", Meaning: "A peer that is gone, amid those that still hold links to it. A dotted red link crosses a cut"},
	{Term: "*", Meaning: "A message on its way"},
	{Term: "steps", Meaning: "The messages that change the overlay or carry requests: of the inspected peer, or else of all in the picture"},
}

// firstMaxPeers holds until the picture has been drawn, and so knows its size.
const firstMaxPeers = 200

type view struct {
	picture        picture
	types, members draw.Cursor
	zoomed         bool
	slot           int // of the inspected peer, or -1 until one is chosen
}

func (v *view) Query() query {
	return query{serviceType: v.types.Index, zoomed: v.zoomed, maxPeers: v.picture.maxPeers, slot: v.slot}
}

func (v *view) Draw(c draw.Canvas, s *snapshot) {
	side := 40
	if c.W >= 120 {
		side = 52
	}
	columns := c.Cols(draw.Flex(1), side)
	if c.W < 60 {
		columns = []draw.Canvas{{}, c}
	}
	v.drawOverlay(columns[0], s)
	if v.zoomed {
		v.drawMembers(columns[1], s)
	} else {
		v.drawTypes(columns[1], s)
	}
}

// drawMembers has the selected type's peers and the inspected one. Within a cycle it adds the steps, in place of the list if need be.
func (v *view) drawMembers(c draw.Canvas, s *snapshot) {
	members := s.members()
	v.follow(s, members)
	parts := c.Rows(draw.Flex(1), min(c.H*3/5, 15))
	switch {
	case !s.log.Within:
	case c.H >= 28:
		parts = c.Rows(draw.Flex(2), 11, draw.Flex(3))
		s.log.DrawSteps(parts[2], noSteps)
	default:
		s.log.DrawSteps(parts[0], noSteps)
		parts[0] = draw.Canvas{}
	}
	if !parts[0].Empty() {
		drawMembers(parts[0].Pane("Type "+world.TypeName(s.query.serviceType), ""), s, members, &v.members)
	}
	if v.slot < 0 || s.query.slot != v.slot && s.inspected == nil {
		parts[1].Pane("Peer", "")
	} else {
		drawInspector(parts[1], s)
	}
}

const noSteps = "Only routine messages so far. x replaces half the peers, and N steps to the next message."

func (v *view) drawOverlay(c draw.Canvas, s *snapshot) {
	scope := s.scope()
	if s.thinned {
		scope += ", some links"
	}
	inside := c.Pane("Overlay", scope)
	legend := 2
	if inside.W >= 58 {
		legend = 1
	}
	parts := inside.Rows(draw.Flex(1), legend)
	v.picture.fit(parts[0])
	switch {
	case !s.overlay && !v.zoomed:
		inside.Notice("No overlay is running", "Press p and mark myconet, or choose the mycoload or link-swap preset.")
	case s.alive == 0:
		inside.Notice("Nobody is alive", "Press X to add newcomers.")
	default:
		v.picture.draw(parts[0], s)
		drawLegend(parts[1], s)
	}
}

func (v *view) drawTypes(c draw.Canvas, s *snapshot) {
	const chartHeight = 9
	parts := c.Rows(min(len(s.types)+3, max(c.H-2*chartHeight, c.H/2+1)), draw.Flex(1))
	if parts[1].H < 6 || !s.overlay {
		parts = []draw.Canvas{c, {}}
	}
	drawTypes(parts[0].FocusedPane("Clusters", s.clusterCount()), s, &v.types)
	if s.log.Within && !parts[1].Empty() {
		s.log.DrawSteps(parts[1], noSteps)
		return
	}
	if s.onlyGraph {
		drawMeasures(parts[1], s)
		return
	}
	if parts[1].H >= 2*chartHeight {
		halves := parts[1].Rows(draw.Flex(1), draw.Flex(1))
		parts[1] = halves[0]
		t := &s.types[min(v.types.Index, len(s.types)-1)]
		inside := halves[1].Pane("Queues in "+world.TypeName(v.types.Index), "cycles of work, longest first")
		inside.Chart(draw.Chart{
			Series: []draw.Series{{Values: t.waits, Style: draw.Hue(v.types.Index), Fill: true}}, Max: s.longestWait,
			From: 1, To: float64(t.Peers), Unit: "peers", FormatX: draw.WholeLabel,
		})
	}
	chart := s.past.Chart(draw.Series{Values: s.past.Series("clusters"), Fill: true})
	chart.Fine = parts[1].H < 12
	parts[1].Pane("Clusters over time", "").Chart(chart)
}

// follow keeps the cursor on the inspected peer as the list changes.
func (v *view) follow(s *snapshot, members []node) {
	if s.query.slot != v.slot || !s.query.zoomed || len(members) == 0 {
		return
	}
	if v.slot < 0 {
		v.slot = members[0].peer.Slot()
	}
	if i := slices.IndexFunc(members, func(n node) bool { return n.peer.Slot() == v.slot }); i >= 0 {
		v.members.Index, v.types.Index = i, members[i].serviceType
	}
}

func (v *view) Keys(s *snapshot) []screen.Key {
	return slices.Concat(
		screen.Disabled(v.zoomed, screen.CursorKeys(&v.types, len(s.types), "type")...),
		screen.Disabled(!v.zoomed, v.memberKeys(s.members())...),
		[]screen.Key{
			{Names: "enter", Label: "inspect", Help: "Look inside the type, and inspect its peers", Off: v.zoomed,
				Do: func(screen.UI, int) { v.zoomed, v.slot, v.members = true, -1, draw.Cursor{} }},
			{Names: "K", Changes: true, Label: "kill", Help: "Crash the inspected peer",
				Off: !v.zoomed || s.inspected == nil || s.query.slot != v.slot,
				Do:  func(ui screen.UI, _ int) { ui.Send(world.Event{Do: "kill"}.On(s.inspected.peer)) }},
			{Names: "esc", Label: "all types", Help: "Go back to all types", Off: !v.zoomed, Do: func(screen.UI, int) { v.zoomed = false }},
			{Names: "/", Help: "Inspect a peer by its number", Do: func(ui screen.UI, _ int) { ui.Ask("Inspect peer", "", v.find) }},
			{Names: "v", Label: "links", Help: "Show or hide the links between types", Off: v.zoomed,
				Do: func(screen.UI, int) { v.picture.linksBetweenTypes = !v.picture.linksBetweenTypes }},
		},
	)
}

func (v *view) memberKeys(members []node) []screen.Key {
	keys := screen.CursorKeys(&v.members, len(members), "peer")
	for i, key := range keys {
		keys[i].Do = func(ui screen.UI, which int) {
			key.Do(ui, which)
			if len(members) > 0 {
				v.slot = members[v.members.Index].peer.Slot()
			}
		}
	}
	return keys
}

func (v *view) find(text string) error {
	slot, err := strconv.Atoi(strings.TrimPrefix(strings.ToLower(text), "p"))
	if err != nil || slot < 0 {
		return errors.New("type a peer's number, such as 17")
	}
	v.zoomed, v.slot = true, slot
	return nil
}
