package draw

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
	"pgregory.net/rapid"
)

// An independent emulator must show the same after a run of updates as after one plain rendering.
func TestTerminalUpdatesMatchRender(t *testing.T) {
	styles := []Style{Plain, Good, Good | Bold, Bad.Dim(), Accent.On(Selected), Plain.On(Band), Warn.On(Band), Paper.On(Accent), Info | Reverse, Faint}
	words := []string{"a", "to b", "   ", "世界", "⣿⠁", "█▌", "x─y"}
	rapid.Check(t, func(t *rapid.T) {
		w, h := rapid.IntRange(1, 16).Draw(t, "w"), rapid.IntRange(1, 4).Draw(t, "h")
		theme := Theme{Depth: Depth(rapid.IntRange(0, 3).Draw(t, "depth")), NoBraille: rapid.Bool().Draw(t, "plain")}
		var frame Frame
		var terminal Terminal
		c, got := frame.Reset(w, h), vt.NewEmulator(w, h)
		_, _ = got.WriteString("\x1b[?7l")
		for range 8 {
			for range rapid.IntRange(0, 5).Draw(t, "strokes") {
				x, y := rapid.IntRange(0, w-1).Draw(t, "x"), rapid.IntRange(0, h-1).Draw(t, "y")
				c.Text(x, y, rapid.SampledFrom(styles).Draw(t, "style"), rapid.SampledFrom(words).Draw(t, "word"))
			}
			_, _ = got.WriteString(terminal.Update(&frame, theme))
			want := vt.NewEmulator(w, h)
			_, _ = want.WriteString(strings.ReplaceAll(frame.Render(theme), "\n", "\r\n"))
			for i, cell := range frame.cells {
				a, b := got.CellAt(i%w, i/w), want.CellAt(i%w, i/w)
				if cell.glyph != covered && (a.Content != b.Content || !cell.blank() && !a.Style.Equal(&b.Style) || a.Style.Bg != b.Style.Bg) {
					t.Fatalf("cell %d,%d is %+v, want %+v", i%w, i/w, a, b)
				}
			}
			if again := terminal.Update(&frame, theme); again != "" {
				t.Fatalf("an unchanged frame cost %q", again)
			}
		}
	})
}
