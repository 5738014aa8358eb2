package draw

import (
	"fmt"
	"image/color"
	"math"
	"strings"
	"sync"

	"charm.land/lipgloss/v2"
	"github.com/lucasb-eyer/go-colorful"
)

// A Theme says what the terminal can show.
type Theme struct {
	Light     bool // the terminal's background is light
	Depth     Depth
	NoBraille bool
}

// Depth is how many colours a terminal has. Each depth has a palette of its
// own, because the nearest match to a subtle tint is often a glaring one.
type Depth int

// The depths.
const (
	TrueColour Depth = iota
	Colours256
	Colours16
	NoColour
)

// The backgrounds, which index the tables below.
const light, dark = 0, 1

// shades lists each colour for each background.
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

// basic gives each colour's code on a terminal with sixteen.
var basic = [colours]int{
	Plain: 39, Muted: 39, Faint: 90, Border: 90, Accent: 36, Good: 32, Warn: 33, Bad: 31, Info: 35, Selected: 39, Band: 39, Paper: 39,
	firstHue: 36, 33, 32, 35, 94, 31, 96, 93, 92, 95, 34, 91,
	firstHeat: 34, 34, 34, 36, 36, 36, 32, 32, 32, 33, 33, 33, 31, 31, 31, 31,
}

// A palette holds each colour's escape parameters, so that rendering formats nothing.
type palette struct{ ink, back [inkMask + 1]string }

// palettes are made when first used. They go by depth, then background.
var palettes = func() (all [NoColour + 1][2]func() *palette) {
	for depth := range all {
		for background := range all[depth] {
			all[depth][background] = sync.OnceValue(func() *palette { return newPalette(Depth(depth), background) })
		}
	}
	return all
}()

func (t Theme) palette() *palette {
	if t.Light {
		return palettes[t.Depth][light]()
	}
	return palettes[t.Depth][dark]()
}

func newPalette(depth Depth, background int) *palette {
	var all, stops []color.Color
	for _, pair := range shades {
		all = append(all, lipgloss.Color(pair[background]))
	}
	for _, hex := range heatStops[background] {
		stops = append(stops, lipgloss.Color(hex))
	}
	all = append(all, lipgloss.Blend1D(heatSteps, stops...)...)
	var p palette
	for base := range colours {
		fading := lipgloss.Blend1D(9, all[Paper], all[base])
		for s, c := range map[Style]color.Color{base: all[base], base.Dim(): fading[4], base.Wash(): fading[1]} {
			p.ink[s], p.back[s] = escapes(depth, s, c)
		}
	}
	p.ink[Plain], p.back[Plain] = "", ""
	return &p
}

// escapes returns the parameters that show a colour as ink and as background.
func escapes(depth Depth, s Style, c color.Color) (ink, back string) {
	base := s &^ (dimmed | washed)
	switch depth {
	case TrueColour:
		r, g, b, _ := c.RGBA()
		code := fmt.Sprintf("8;2;%d;%d;%d", r>>8, g>>8, b>>8)
		return ";3" + code, ";4" + code
	case Colours256:
		grey := base <= Border || base >= Selected && base <= Paper || s&washed != 0
		code := fmt.Sprintf("8;5;%d", nearestIndexed(c, grey))
		return ";3" + code, ";4" + code
	case Colours16:
		ink = fmt.Sprintf(";%d", basic[base])
	}
	switch {
	case s == Paper:
		ink = ";7"
	case s == Selected:
		back = ";7"
	case s != base, depth == NoColour && (s == Faint || s == Border):
		ink += ";2"
	}
	return ink, back
}

// nearestIndexed picks among the 240 fixed colours, and cares most for keeping the hue.
func nearestIndexed(c color.Color, grey bool) int {
	const firstFixed, firstGrey = 16, 232
	want, _ := colorful.MakeColor(c)
	hue, chroma, lightness := want.Hcl()
	best, least := 0, math.Inf(1)
	for i := firstFixed; i < 256; i++ {
		have := indexedHCL()[i]
		turn := math.Abs(math.Remainder(have[0]-hue, 360)) / 180
		distance := math.Hypot(math.Hypot(have[2]-lightness, (have[1]-chroma)/2), turn)
		if grey {
			distance = math.Abs(have[2] - lightness)
		}
		if distance < least && grey == (i >= firstGrey) && (grey || have[1] > 0.01) {
			best, least = i, distance
		}
	}
	return best
}

var indexedHCL = sync.OnceValue(func() *[256][3]float64 {
	var all [256][3]float64
	for i := range all {
		c, _ := colorful.MakeColor(lipgloss.ANSIColor(i))
		all[i][0], all[i][1], all[i][2] = c.Hcl()
	}
	return &all
})

func (p *palette) write(out *strings.Builder, s Style) {
	out.WriteString("\x1b[0")
	out.WriteString(p.ink[s&inkMask])
	out.WriteString(p.back[s&backMask>>8])
	if s&Bold != 0 {
		out.WriteString(";1")
	}
	if s&Reverse != 0 {
		out.WriteString(";7")
	}
	out.WriteByte('m')
}

// style adapts a cell to terminals that show the selection by reversing it.
func (t Theme) style(c cell) Style {
	switch {
	case t.Depth < Colours16 || c.style&backMask != Plain.On(Selected):
		return c.style
	case c.glyph >= '▀' && c.glyph <= '▟':
		return c.style &^ backMask // a bar would be inside out
	}
	return c.style &^ inkMask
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
