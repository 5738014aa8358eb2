package messages

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/tui/screen"
	"peerscope/world"
)

// Choices implements screen.Chooser.
func (v *view) Choices(s *snapshot) []screen.Choice {
	words := func(name, help string, text *string) screen.Choice {
		return screen.Choice{Name: name, Help: help, Value: *text, Set: func(value string) error {
			*text = strings.Join(filterWords(value), " ")
			return s.refusal(name, *text)
		}}
	}
	return []screen.Choice{
		words("protocol", "The one protocol whose messages are shown.", &v.query.protocol),
		words("peers", "One peer, for all its messages, or several, for those among them.", &v.query.peers),
		words("kind", "Words, one of which a message's kind must contain, or its fate be.", &v.query.kinds),
		screen.Either("view", "One of all, story. A story leaves out routine messages.", &v.query.story, "all", "story"),
		v.rowChoice(s), v.stateChoice(s),
	}
}

// rowChoice counts from the last message, since the log's beginning moves.
func (v *view) rowChoice(s *snapshot) screen.Choice {
	v.follow(s)
	value := ""
	if v.pinned {
		value = strconv.Itoa(v.cursor.Index - v.followed)
	}
	const help = "The selected row, until the run moves: 0 for the last message, -1 for the one before, 1 for the first in flight."
	return screen.Choice{Name: "row", Help: help, Value: value, Set: func(text string) error {
		by, err := strconv.Atoi(cmp.Or(text, "0"))
		if err != nil {
			return fmt.Errorf("row must be a whole number, not %q", text)
		}
		v.cursor.Index, v.pinned = v.followed, text != ""
		v.cursor.Move(by, len(s.rows))
		v.follow(s)
		return nil
	}}
}

func (v *view) stateChoice(s *snapshot) screen.Choice {
	value := ""
	if i := slices.IndexFunc(s.lanes, func(l lane) bool { return l.peer == v.chosen }); i >= 0 && v.chosen != world.None {
		value = s.lanes[i].name
	}
	const help = "Which of the chosen peers has its state shown, in place of that row's receiver."
	return screen.Choice{Name: "state", Help: help, Value: value, Set: func(text string) error {
		v.chosen = world.None
		defer v.follow(s)
		if i := slices.IndexFunc(s.lanes, func(l lane) bool { return l.name == text }); i >= 0 {
			v.chosen = s.lanes[i].peer
		} else if text != "" {
			return fmt.Errorf("state: no lane is called %s", text)
		}
		return nil
	}}
}

// refusal says why a choice names nothing in the snapshot's world.
func (s *snapshot) refusal(choice, text string) error {
	switch {
	case s.log == nil || text == "":
	case choice == "protocol" && !slices.Contains(s.protocols, text):
		return tomlfile.Unknown("protocol", text, s.protocols)
	case choice == "peers" && text == s.query.peers && len(s.unknown) > 0:
		return fmt.Errorf("no peer is called %s", strings.Join(s.unknown, " or "))
	}
	return nil
}
