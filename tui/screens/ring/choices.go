package ring

import (
	"fmt"
	"slices"

	"peerscope/chord"
	"peerscope/tui/screen"
)

// Choices implements screen.Chooser.
func (v *view) Choices(s *snapshot) []screen.Choice {
	node, key := "", ""
	if s.total > 0 {
		node = s.spell(s.selected.ID)
	}
	if v.query.tracing {
		key = s.spell(v.query.key)
	}
	return slices.Concat([]screen.Choice{
		screen.Page(&v.page, "ring", "charts", "geometries", "routes"),
		{Name: "node", Help: "The identifier of the selected node. If no node has it, the next clockwise is selected.", Value: node, Set: func(text string) (err error) {
			v.selectNode(0)
			v.query.anchored = text != ""
			if text != "" && s.total > 0 {
				v.query.anchor, _, err = s.parse(text)
			}
			return err
		}},
		{Name: "key", Help: "A key whose lookup is traced from that node.", Value: key, Set: func(text string) error {
			v.query.tracing = false
			if text == "" || s.total == 0 {
				return nil
			}
			return v.traceText(s.notation, text)
		}},
		screen.WholeNumber("hops", "How many steps of that lookup are shown.", &v.shown),
	}, v.geometryChoices(), v.routes.choices())
}

// spell writes an identifier in full, as parse reads it.
func (n notation) spell(id chord.ID) string {
	if n.width <= widestDecimal {
		return n.format(id)
	}
	return fmt.Sprintf("0x%016x", uint64(id))
}
