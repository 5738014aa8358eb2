package tui

import (
	"strings"

	"peerscope/tui/draw"
)

// look is what is known of the user's terminal and taste.
type look struct {
	lightBackground, colourless  bool // as the terminal reports
	light, dark, plain, noColour bool // as the user asks
}

// readEnvironment follows PEERSCOPE_THEME, a list of the words light, dark and plain.
func (l *look) readEnvironment(getenv func(string) string) {
	wanted := strings.ToLower(getenv("PEERSCOPE_THEME"))
	l.light, l.dark = strings.Contains(wanted, "light"), strings.Contains(wanted, "dark")
	l.noColour = getenv("NO_COLOR") != ""
	// The Linux console's fonts have no braille.
	l.plain = strings.Contains(wanted, "plain") || getenv("TERM") == "linux"
}

func (l *look) theme() draw.Theme {
	return draw.Theme{Light: l.light || l.lightBackground && !l.dark, NoColour: l.colourless || l.noColour, NoBraille: l.plain}
}

func (l *look) swapLightAndDark() {
	l.dark = l.theme().Light
	l.light = !l.dark
}
