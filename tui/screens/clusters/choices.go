package clusters

import (
	"strconv"

	"peerscope/tui/screen"
	"peerscope/world"
)

// Choices implements screen.Chooser.
func (v *view) Choices(s *snapshot) []screen.Choice {
	types := make([]string, len(s.types))
	for serviceType := range types {
		types[serviceType] = world.TypeName(serviceType)
	}
	peer := ""
	if v.zoomed && v.slot >= 0 {
		peer = strconv.Itoa(v.slot)
	}
	return []screen.Choice{
		screen.OneOf("type", "The letter of the selected type.", &v.types.Index, types...),
		screen.Either("view", "One of all, inside.", &v.zoomed, "all", "inside"),
		{Name: "peer", Help: "The number of the inspected peer.", Value: peer, Set: func(text string) error {
			v.slot = -1
			if text == "" {
				return nil
			}
			return v.find(text)
		}},
		screen.Either("links", "One of hidden, shown: the links between types.", &v.picture.linksBetweenTypes, "hidden", "shown"),
	}
}
