package screen

import (
	"regexp"
	"strconv"

	"peerscope/world"
)

// A Namer is a snapshot whose screen does not call peers p0, p1 and so on.
// The UI then uses its names in every notice and caption that it shows with that screen.
type Namer interface {
	// NameOf returns "" if it does not know the peer of a slot.
	NameOf(slot int) string
}

var peerName = regexp.MustCompile(`\bp\d+\b`)

// Rename replaces the peers' usual names in a text.
func Rename(text string, nameOf func(slot int) string) string {
	return peerName.ReplaceAllStringFunc(text, func(usual string) string {
		slot, _ := strconv.Atoi(usual[1:]) // one that is too long is nobody's
		if name := nameOf(slot); name != "" {
			return name
		}
		return usual
	})
}

// CanTalk reports whether messages pass both ways between two peers.
func CanTalk(w *world.World, a, b world.Peer) bool {
	return w.Network().Reaches(a, b) && w.Network().Reaches(b, a)
}
