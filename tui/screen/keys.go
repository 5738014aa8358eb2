package screen

import (
	"slices"

	"peerscope/tui/draw"
	"peerscope/world"
	"peerscope/world/node"
)

// A Key is a row of the one table behind the footer, the help and the manual.
//
// A screen may take the arrows, enter, esc, pgup, pgdown, home, end and any
// character but the digits and the UI's own: space n b N B g + = - c C < > L x p o w
// s u U X F f T z ? q. The UI turns h, j, k and l into left, down, up and right.
//
// A key has one meaning everywhere: / finds, v changes the view, [ and ] turn the
// screen's main dial, and screens that share any other character give it the same Label.
type Key struct {
	// Names are the keys, as bubbletea spells them, with spaces between: "K", "[ ]", "up down".
	Names string
	// Label is a word or two for the footer. Without one the key is only in the help.
	Label string
	// Help says what the key does, as a sentence without its full stop.
	Help string
	// Off takes the key out of use for now, as esc is while nothing is open.
	Off bool
	// Changes marks a key that changes the run, as by UI.Send. It waits for a snapshot that shows the
	// keys before it, and is not offered to those who may only watch.
	Changes bool
	// Cursor is set on the arrows of a list, which the mouse and / then move too.
	Cursor *draw.Cursor
	// Do gets the position in Names of the key that was pressed.
	Do func(ui UI, which int)
}

// UI is what a key can do beyond changing its own view.
type UI interface {
	// Send has events happen at once, between two cycles, and makes them part of
	// the saved run. One u undoes them all. It is the only way to change the world. The UI reports what
	// was done or why it was refused.
	Send(events ...world.Event)
	// SendBefore has an event happen in time for a message's arrival, if need be in the past.
	SendBefore(arrival node.Mark, words string, e world.Event)
	// Ask reads a line of text. An error from answer is shown, and the user may try again.
	Ask(prompt, initial string, answer func(text string) error)
	// Say shows a short message.
	Say(message string)
}

// Sign turns the which of a pair of keys, such as "up down", into -1 or +1.
func Sign(which int) int { return 2*which - 1 }

// Rotate returns the index before or after i among n, going round at the ends.
func Rotate(i, which, n int) int { return (i + n + Sign(which)) % n }

// Neighbour returns the step below v or above it, by the which of a pair of keys. It stops at the ends.
func Neighbour(steps []float64, v float64, which int) float64 {
	i, exact := slices.BinarySearch(steps, v)
	if which == 0 {
		i--
	} else if exact {
		i++
	}
	return steps[max(min(i, len(steps)-1), 0)]
}

// Do makes the work of a key from a function that needs no arguments.
func Do(action func()) func(UI, int) { return func(UI, int) { action() } }

// Send makes the work of a key that sends an event.
func Send(e world.Event) func(UI, int) { return func(ui UI, _ int) { ui.Send(e) } }

// Set returns the event that changes a setting.
func Set(key string, value any) world.Event { return world.Event{Do: "set", Key: key, Value: value} }

// CursorKeys returns the keys that move a cursor over n rows, each of which is a noun.
func CursorKeys(cursor *draw.Cursor, n int, noun string) []Key {
	by := func(rows int) func(UI, int) {
		return func(_ UI, which int) { cursor.Move(Sign(which)*rows, n) }
	}
	return []Key{
		{Names: "up down", Label: noun, Help: "Select the previous or next " + noun, Cursor: cursor, Do: by(1)},
		{Names: "pgup pgdown", Help: "Move by a page of " + noun + "s", Do: by(cursor.Page())},
		{Names: "home end", Help: "Go to the first or last " + noun, Do: by(n)},
	}
}

// Changing returns keys, marked as ones that change the world.
func Changing(keys ...Key) []Key {
	for i := range keys {
		keys[i].Changes = true
	}
	return keys
}

// Disabled returns keys, taken out of use if off is true.
func Disabled(off bool, keys ...Key) []Key {
	for i := range keys {
		keys[i].Off = keys[i].Off || off
	}
	return keys
}
