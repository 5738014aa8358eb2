// Package graph writes a world's overlays as a graph, for Graphviz or Gephi.
package graph

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/lucasb-eyer/go-colorful"

	"peerscope/internal/table"
	"peerscope/world"
	"peerscope/world/overlay"
)

// Linker is a protocol that tells its links apart by kind. An export has these in place of its overlay.Linker's.
type Linker interface {
	// Edges visits each link. Kind names its purpose, such as "successor".
	Edges(visit func(from, to world.Peer, kind string))
}

// Overlay is the kind of the world's own links, which have no direction.
const Overlay = "overlay"

// Graph is the live peers of a world and some kinds of link between them.
type Graph struct {
	World *world.World
	// Keep, unless it is nil, chooses the kinds of link.
	Keep func(kind string) bool
}

// Edges visits the links between live peers.
func (g Graph) Edges(visit func(from, to world.Peer, kind string)) {
	w := g.World
	filtered := func(from, to world.Peer, kind string) {
		if w.Alive(from) && w.Alive(to) && (g.Keep == nil || g.Keep(kind)) {
			visit(from, to, kind)
		}
	}
	for _, protocol := range w.Overlay().Protocols() {
		if _, namesKinds := w.Protocol(protocol).(Linker); !namesKinds {
			g.linksOf(protocol, filtered)
		}
	}
	for _, linker := range world.FindAll[Linker](w) {
		linker.Edges(filtered)
	}
}

// linksOf visits a protocol's open links, with its name as their kind. Those of
// the overlay that both ends hold are visited once, and any others in each direction.
func (g Graph) linksOf(protocol string, visit func(from, to world.Peer, kind string)) {
	view, kind := g.World.Overlay().Of(protocol), protocol
	if protocol == g.World.Overlay().Protocol() && !view.OneWay() {
		kind = Overlay
	}
	g.peers(func(p world.Peer) {
		for _, l := range view.Links(p) {
			if view.Open(p, l) && (kind != Overlay || p.Slot() < l.Peer.Slot()) {
				visit(p, l.Peer, kind)
			}
		}
	})
}

func (g Graph) peers(visit func(world.Peer)) {
	for slot := range g.World.Slots() {
		if p := g.World.PeerAt(slot); p != world.None {
			visit(p)
		}
	}
}

func (g Graph) title() string {
	return table.Printable(fmt.Sprintf("%s, seed %d, cycle %d", g.World.Config().Name, g.World.Config().Seed, g.World.Cycle()))
}

// colour steps round the hues by the golden angle, which keeps any number of types apart.
func (g Graph) colour(p world.Peer) colorful.Color {
	return colorful.Hcl(math.Mod(250+137.5*float64(g.World.Type(p)), 360), 0.55, 0.65).Clamped()
}

// size makes a peer's area follow its capacity.
func (g Graph) size(p world.Peer) float64 { return math.Sqrt(float64(g.World.Grade(p))) }

var nodeAttributes = []string{"type", "capacity", "queue", "role"}

func (g Graph) attributes(p world.Peer) []any {
	return []any{g.World.Type(p), strconv.FormatFloat(g.World.Rate(p), 'f', -1, 32), g.World.Requests().Length(p), int(g.World.Overlay().Role(p))}
}

// WriteDOT writes the graph for Graphviz, with superpeers as squares. It names no
// layout, since that would override the one on the command line.
func (g Graph) WriteDOT(w io.Writer) error {
	out := bufio.NewWriter(w)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	fmt.Fprintf(out, "digraph peerscope {\n  graph [label=\"%s\", outputorder=edgesfirst, fontname=Helvetica]\n", quote.Replace(g.title()))
	fmt.Fprint(out, "  node [label=\"\", shape=circle, style=filled, color=white]\n  edge [color=\"#00000060\", arrowsize=0.4]\n")
	g.peers(func(p world.Peer) {
		fmt.Fprintf(out, "  %v [", p)
		for i, value := range g.attributes(p) {
			fmt.Fprintf(out, "%s=%v, ", nodeAttributes[i], value)
		}
		if g.World.Overlay().Role(p) != overlay.Leaf {
			fmt.Fprint(out, "shape=square, ")
		}
		fmt.Fprintf(out, "width=%.2f, fillcolor=%q]\n", 0.08+0.08*g.size(p), g.colour(p).Hex())
	})
	g.Edges(func(from, to world.Peer, kind string) {
		direction := ""
		if kind == Overlay {
			direction = ", dir=none"
		}
		fmt.Fprintf(out, "  %v -> %v [kind=\"%s\"%s]\n", from, to, quote.Replace(kind), direction)
	})
	fmt.Fprintln(out, "}")
	return out.Flush()
}

// WriteGEXF writes the graph for Gephi. It is undirected if it has only the
// world's own links, and otherwise holds each of those in both directions.
func (g Graph) WriteGEXF(w io.Writer) error {
	edgeType := "undirected"
	g.Edges(func(_, _ world.Peer, kind string) {
		if kind != Overlay {
			edgeType = "directed"
		}
	})
	out := bufio.NewWriter(w)
	fmt.Fprint(out, xml.Header, `<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">`, "\n")
	fmt.Fprintf(out, "<meta><creator>peerscope</creator><description>%s</description></meta>\n", escapeXML(g.title()))
	fmt.Fprintf(out, "<graph defaultedgetype=%q>\n<attributes class=\"node\">\n", edgeType)
	for i, name := range nodeAttributes {
		kind := "long"
		if name == "capacity" {
			kind = "double"
		}
		fmt.Fprintf(out, "  <attribute id=\"%d\" title=%q type=%q/>\n", i, name, kind)
	}
	fmt.Fprint(out, "</attributes>\n<nodes>\n")
	g.peers(func(p world.Peer) {
		fmt.Fprintf(out, `  <node id="%v" label="%v"><attvalues>`, p, p)
		for i, value := range g.attributes(p) {
			fmt.Fprintf(out, `<attvalue for="%d" value="%v"/>`, i, value)
		}
		red, green, blue := g.colour(p).RGB255()
		fmt.Fprintf(out, `</attvalues><viz:color r="%d" g="%d" b="%d"/><viz:size value="%.1f"/></node>`+"\n", red, green, blue, 5*g.size(p))
	})
	fmt.Fprint(out, "</nodes>\n<edges>\n")
	edges := 0
	writeEdge := func(from, to world.Peer, kind string) {
		edges++
		fmt.Fprintf(out, `  <edge id="%d" source="%v" target="%v" label="%s"/>`+"\n", edges, from, to, escapeXML(kind))
	}
	g.Edges(func(from, to world.Peer, kind string) {
		writeEdge(from, to, kind)
		if kind == Overlay && edgeType == "directed" {
			writeEdge(to, from, kind)
		}
	})
	fmt.Fprint(out, "</edges>\n</graph>\n</gexf>\n")
	return out.Flush()
}

func escapeXML(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // a builder takes every write
	return escaped.String()
}
