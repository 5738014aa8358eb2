package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"peerscope/tui/draw"
)

// appearance is what is known of the user's terminal and taste.
type appearance struct {
	lightBackground              bool // as the terminal reports
	profile                      colorprofile.Profile
	light, dark, plain, noColour bool // as the user asks
	noMouse                      bool
}

// ColourProfile adds to a detected profile what COLORTERM says under tmux, which
// converts true colours if it must. GNU screen passes on the variable, but not the colours.
func ColourProfile(detected colorprofile.Profile, environment []string) colorprofile.Profile {
	getenv := tea.EnvMsg(environment).Getenv
	depth := strings.ToLower(getenv("COLORTERM"))
	tmux := strings.HasPrefix(getenv("TERM"), "tmux") || getenv("TMUX") != ""
	if tmux && detected >= colorprofile.ANSI && (depth == "truecolor" || depth == "24bit") {
		return colorprofile.TrueColor
	}
	return detected
}

// readEnvironment follows PEERSCOPE_THEME, a list of the words light, dark and plain.
func (l *appearance) readEnvironment(getenv func(string) string) {
	wanted := strings.ToLower(getenv("PEERSCOPE_THEME"))
	l.light, l.dark = strings.Contains(wanted, "light"), strings.Contains(wanted, "dark")
	l.noMouse = slices.Contains([]string{"0", "off", "no", "false"}, strings.ToLower(getenv("PEERSCOPE_MOUSE")))
	l.noColour = getenv("NO_COLOR") != ""
	// The Linux console's fonts have no braille.
	l.plain = strings.Contains(wanted, "plain") || getenv("TERM") == "linux"
}

func (l *appearance) theme() draw.Theme {
	theme := draw.Theme{Light: l.light || l.lightBackground && !l.dark, NoBraille: l.plain}
	switch {
	case l.noColour, l.profile == colorprofile.ASCII, l.profile == colorprofile.NoTTY:
		theme.Depth = draw.NoColour
	case l.profile == colorprofile.ANSI:
		theme.Depth = draw.Colours16
	case l.profile == colorprofile.ANSI256:
		theme.Depth = draw.Colours256
	}
	return theme
}

func (l *appearance) swapLightAndDark() {
	l.dark = l.theme().Light
	l.light = !l.dark
}
