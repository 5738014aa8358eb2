package ring

import (
	"cmp"
	"slices"

	"peerscope/chord"
	"peerscope/tui/draw"
)

// A verdictLook has a glyph and a word besides its colour, for terminals without colours.
type verdictLook struct {
	style draw.Style
	glyph rune
	word  string
}

var verdictLooks = [...]verdictLook{
	chord.Right: {draw.Good, '●', "right"},
	chord.Wrong: {draw.Warn, '▲', "wrong"},
	chord.Dead:  {draw.Bad, goneGlyph, "dead"},
}

const goneGlyph, joiningGlyph, cutGlyph = '✕', '◌', '/'

// sideGlyphs tell apart the groups that cuts have made.
var sideGlyphs = [...]rune{'●', '■', '◆'}

func sideStyle(side int) draw.Style {
	return [...]draw.Style{draw.Good, draw.Hue(4), draw.Hue(5)}[side]
}

func (o *outline) find(id chord.ID) *node {
	if i, found := slices.BinarySearchFunc(o.nodes, id, func(n node, id chord.ID) int { return cmp.Compare(n.ID, id) }); found {
		return &o.nodes[i]
	}
	return nil
}

// lookOf gives a pointer's verdict, unless it crosses a cut.
func (o *outline) lookOf(holder chord.ID, link chord.Link) verdictLook {
	if from, to := o.find(holder), o.find(link.To); from != nil && to != nil && from.side != to.side {
		return verdictLook{draw.Bad, cutGlyph, "cut off"}
	}
	return verdictLooks[link.Verdict]
}

// mark is for a living node. A cross is only ever on one that has gone.
func (o *outline) mark(n *node) (draw.Style, rune) {
	switch {
	case n.Joining:
		return draw.Info, joiningGlyph
	case o.sides > 1:
		return sideStyle(n.side), sideGlyphs[n.side]
	case n.Successor.Verdict != chord.Right:
		return draw.Warn, verdictLooks[chord.Wrong].glyph
	}
	return draw.Good, verdictLooks[chord.Right].glyph
}

// legend explains the marks that are in use.
func (o *outline) legend() []draw.Symbol {
	var symbols []draw.Symbol
	add := func(wanted bool, glyph rune, style draw.Style, meaning string) {
		if wanted {
			symbols = append(symbols, draw.Symbol{Glyph: string(glyph), Style: style, Meaning: meaning})
		}
	}
	some := func(is func(n node) bool) bool { return slices.ContainsFunc(o.nodes, is) }
	for side := range o.sides {
		add(o.sides > 1, sideGlyphs[side], sideStyle(side), "side "+string(rune('A'+side)))
	}
	add(o.sides < 2, verdictLooks[chord.Right].glyph, draw.Good, "right")
	add(o.sides < 2 && o.health.Correct < 1, verdictLooks[chord.Wrong].glyph, draw.Warn, "wrong")
	add(some(func(n node) bool { return n.severed }), cutGlyph, draw.Bad, "cut")
	add(len(o.goneIDs()) > 0, goneGlyph, draw.Bad, "gone")
	add(some(func(n node) bool { return n.Joining }), joiningGlyph, draw.Info, "joining")
	return symbols
}

// goneIDs returns the nodes that went lately, or are still taken for a successor.
func (o *outline) goneIDs() []chord.ID {
	var ids []chord.ID
	for _, gone := range o.gone {
		if age := o.cycle - gone.Cycle; age <= goneCyclesIfLarge || age <= goneCycles && o.total <= mostInStory {
			ids = append(ids, gone.ID)
		}
	}
	for i := range o.nodes {
		if link := o.nodes[i].Successor; link.Verdict == chord.Dead {
			ids = append(ids, link.To)
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id chord.ID) bool { return o.find(id) != nil }) // it has come back
}
