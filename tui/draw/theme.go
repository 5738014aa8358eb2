package draw

import (
	"fmt"
	"image/color"
	"math"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
)

// A Style is one colour, optionally combined with attributes, as in Good|Bold,
// and with a background, as in Plain.On(Selected).
type Style uint32

// The colours, by meaning.
const (
	Plain    Style = iota // the terminal's own text colour
	Muted                 // labels and explanations
	Faint                 // axes, guides and whatever is absent
	Border                // frames
	Accent                // keys, the selection, the main curve
	Good                  // healthy
	Warn                  // doubtful or in transition
	Bad                   // wrong or dead
	Info                  // neutral activity
	Selected              // the background of a selected row
	Band                  // the background of a bar or tile
	Paper                 // text on a bright background
	firstHue
	firstHeat = firstHue + hues
	colours   = firstHeat + heatSteps
)

// The attributes.
const (
	Bold Style = 1 << (16 + iota)
	Underline
	Reverse
)

const (
	hues      = 12
	heatSteps = 16

	dimmed    Style = 1 << 6
	washed    Style = 1 << 7
	inkMask   Style = 0xff
	backMask  Style = 0xff00
	paperMask       = backMask | Underline | Reverse // what shows on a space
)

// Hue returns the colour of the i-th of many categories. Twelve differ.
func Hue(i int) Style { return firstHue + Style(uint(i)%hues) }

// Heat returns a colour from cool at 0 to hot at 1.
func Heat(share float64) Style {
	if math.IsNaN(share) {
		return Faint
	}
	return firstHeat + Style(math.Round(unit(share)*(heatSteps-1)))
}

// Grade returns Good, Warn or Bad for a value of which more is better.
func Grade(v, good, fair float64) Style {
	switch {
	case math.IsNaN(v):
		return Muted
	case v >= good:
		return Good
	case v >= fair:
		return Warn
	}
	return Bad
}

// On returns s with the given colour behind it.
func (s Style) On(back Style) Style { return s&^backMask | back&inkMask<<8 }

// Dim returns s at half strength, for links and other supporting strokes.
func (s Style) Dim() Style { return s&^washed | dimmed }

// Wash returns a mere hint of s, for backgrounds.
func (s Style) Wash() Style { return s&^dimmed | washed }

// A Theme says what the terminal can show.
type Theme struct {
	Light     bool // the terminal's background is light
	NoColour  bool
	NoBraille bool
}

// shades lists each colour for a light and for a dark background.
var shades = [firstHeat][2]string{
	Plain:    {"#24292f", "#d7dce6"},
	Muted:    {"#5b6577", "#939cb3"},
	Faint:    {"#8d96a7", "#5f6882"},
	Border:   {"#bcc4d2", "#3d4560"},
	Accent:   {"#0b72c4", "#5cc8ff"},
	Good:     {"#12823f", "#62dd96"},
	Warn:     {"#a86500", "#f7c35f"},
	Bad:      {"#d1243a", "#ff6b7f"},
	Info:     {"#7545d1", "#b79cff"},
	Selected: {"#d9eafb", "#24385a"},
	Band:     {"#eef1f6", "#1d2230"},
	Paper:    {"#ffffff", "#11131a"},
	firstHue: {"#0b72c4", "#5cc8ff"},
	{"#cc5a00", "#ffa657"}, {"#12823f", "#62dd96"}, {"#c92a86", "#ff85c8"},
	{"#7545d1", "#b79cff"}, {"#927800", "#ecdf6b"}, {"#00868a", "#45dfd3"},
	{"#d1243a", "#ff7a7a"}, {"#3d4fd6", "#8a9fff"}, {"#5c8500", "#b4e061"},
	{"#a32cc0", "#e391f7"}, {"#8c5a32", "#d9b28c"},
}

var heatStops = [2][]string{
	{"#bcd7f0", "#58aed6", "#3fb783", "#e0b420", "#ee7b22", "#d1243a"},
	{"#24406e", "#2b83b0", "#46c393", "#ecd75f", "#ff9c47", "#ff4d67"},
}

// A palette holds each colour's escape parameters, so that rendering formats nothing.
type palette [inkMask + 1]string

var lightPalette, darkPalette = paletteFor(0), paletteFor(1)

func paletteFor(side int) func() *palette {
	return sync.OnceValue(func() *palette {
		var all, stops []color.Color
		for _, pair := range shades {
			all = append(all, lipgloss.Color(pair[side]))
		}
		for _, hex := range heatStops[side] {
			stops = append(stops, lipgloss.Color(hex))
		}
		all = append(all, lipgloss.Blend1D(heatSteps, stops...)...)
		var p palette
		for s := range colours {
			toward := lipgloss.Blend1D(9, all[Paper], all[s])
			p[s], p[s|dimmed], p[s|washed] = rgb(all[s]), rgb(toward[4]), rgb(toward[1])
		}
		return &p
	})
}

func rgb(c color.Color) string {
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("8;2;%d;%d;%d", r>>8, g>>8, b>>8)
}

func (t Theme) writeStyle(out *strings.Builder, s Style) {
	ink, back := s&inkMask, s&backMask>>8
	out.WriteString("\x1b[0")
	if t.NoColour {
		if ink == Faint || ink == Border || ink&(dimmed|washed) != 0 {
			out.WriteString(";2")
		}
		if ink == Paper || back == Selected {
			s |= Reverse
		}
	} else {
		p := darkPalette
		if t.Light {
			p = lightPalette
		}
		if ink != Plain {
			out.WriteString(";3")
			out.WriteString(p()[ink])
		}
		if back != Plain {
			out.WriteString(";4")
			out.WriteString(p()[back])
		}
	}
	for i, code := range [...]string{";1", ";4", ";7"} {
		if s&(Bold<<i) != 0 {
			out.WriteString(code)
		}
	}
	out.WriteByte('m')
}

// glyph stands punctuation in for braille where the font has none.
func (t Theme) glyph(r rune) rune {
	if !t.NoBraille || !isBraille(r) {
		return r
	}
	const upperDots, lowerDots = 0x1b, 0xe4
	switch {
	case r&upperDots == 0:
		return '.'
	case r&lowerDots == 0:
		return '\''
	}
	return ':'
}

// unit clamps v to 0..1 and takes NaN for 0.
func unit(v float64) float64 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}
