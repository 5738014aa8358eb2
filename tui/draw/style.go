package draw

import "math"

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
	Reverse
)

const (
	hues      = 12
	heatSteps = 16

	dimmed    Style = 1 << 6
	washed    Style = 1 << 7
	inkMask   Style = 0xff
	backMask  Style = 0xff00
	paperMask       = backMask | Reverse // what shows on a space
)

// Hue returns the colour of the i-th of many categories. Twelve differ.
func Hue(i int) Style { return firstHue + Style(uint(i)%hues) }

// Heat returns a colour from cool at 0 to hot at 1.
func Heat(share float64) Style {
	if math.IsNaN(share) {
		return Faint
	}
	return firstHeat + Style(math.Round(clamp(share)*(heatSteps-1)))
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

// clamp keeps v within 0..1, and takes NaN for 0.
func clamp(v float64) float64 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}
