package draw

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func picture(w, h int, paint func(Canvas)) string {
	var f Frame
	paint(f.Reset(w, h))
	return f.String()
}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"\x1b[2J\a":    "�[2J�",
		"a\u009bb\r":   "a�b�",
		"a\u202eb\nc":  "ab c",
		"世界世界":         "世界世界",
		"a世界世界":        "a世界世…",
		"far too long": "far too…",
	} {
		if got := picture(8, 1, func(c Canvas) { c.Text(0, 0, Plain, text) }); got != want {
			t.Errorf("%q is drawn as %q, want %q", text, got, want)
		}
	}
}

func TestAMarkLeavesRoomForItsLabel(t *testing.T) {
	for height := 12; height < 48; height++ {
		for place := range 64 {
			picture(2*height+12, height, func(c Canvas) {
				ring, turn := c.Ring(3), float64(place)/64
				ring.Mark(turn, Plain, '●')
				if !ring.Label(turn, Plain, "26") {
					t.Errorf("at a height of %d, place %d has no label", height, place)
				}
			})
		}
	}
}

func TestCoveringHalfAWideGlyphKeepsTheLineAligned(t *testing.T) {
	got := picture(6, 1, func(c Canvas) {
		c.Text(0, 0, Plain, "世界世")
		c.Text(1, 0, Plain, "ab")
	})
	if want := " ab 世"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestThemes(t *testing.T) {
	var f Frame
	gallery(f.Reset(160, 48), recovery)
	if f.Render(Theme{}) == f.Render(Theme{Light: true}) {
		t.Error("light and dark look the same")
	}
	for depth, beyond := range map[Depth]string{Colours256: `;[34]8;2;`, Colours16: `;[34]8;`, NoColour: `;\d\d`} {
		if regexp.MustCompile(beyond).MatchString(f.Render(Theme{Depth: depth})) {
			t.Errorf("depth %d has more colours than it should", depth)
		}
	}
	if !strings.ContainsFunc(f.Render(Theme{}), isBraille) || strings.ContainsFunc(f.Render(Theme{NoBraille: true}), isBraille) {
		t.Error("braille should be there unless NoBraille is set")
	}
}

func TestChart(t *testing.T) {
	got := picture(24, 6, func(c Canvas) {
		c.Chart(Chart{Series: []Series{{Values: []float64{0, 1, 1, 1}}}, To: 30, Events: []Mark{{At: 20, Label: "x"}}})
	})
	want := strings.Join([]string{
		"1.0 ┤     ╭─────────────",
		"    │   ╭─╯      ┊",
		"0.5 ┤  ╭╯        ┊",
		"    │╭─╯         ┊",
		"0.0 ┤╯           ▴x",
		"     0          20",
	}, "\n")
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestResampleKeepsALoneSpike(t *testing.T) {
	for _, spike := range []float64{-5, 9} {
		values := slices.Repeat([]float64{1}, 1000)
		values[617] = spike
		if !slices.Contains(Resample(values, 40), spike) {
			t.Errorf("lost the spike to %v", spike)
		}
	}
}

func TestTableScrollsToItsCursorAndDropsColumns(t *testing.T) {
	got := picture(12, 3, func(c Canvas) {
		c.Table(Table{
			Columns: []Column{{Title: "n", Right: true}, {Title: "too wide"}},
			Rows:    1e6, Cursor: &Cursor{Index: 2e6},
			Row: func(i int) []Cell { return []Cell{{Text: Count(i)}} },
		})
	})
	if want := "        n\n  999,998  │\n▸ 999,999  ┃"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNumbers(t *testing.T) {
	for _, c := range [][2]string{
		{Number(math.NaN()), Dash}, {Number(0.98765), "0.988"}, {Number(9.999), "10.0"}, {Number(1234), "1234"},
		{Number(999_999), "1.00M"}, {Number(-12345), "-12.3k"}, {Number(1e300), "1e+300"}, {Fixed(-0.001, 2), "0.00"},
		{Percent(0.7), "70%"}, {Percent(0.025), "2.5%"}, {Percent(0.99999), "99.9%"}, {Percent(1e-9), "<0.1%"},
		{Count(-123456), "-123,456"}, {Count(1_000_000), "1,000,000"}, {Plural(1, "ring"), "1 ring"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
