package cli

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/charmbracelet/x/ansi"

	"peerscope/colba/plan"
	"peerscope/internal/table"
)

// planPage collects paragraphs and tables with an empty line between them.
type planPage struct{ bytes.Buffer }

func (p *planPage) say(format string, args ...any) {
	fmt.Fprintf(p, "%s\n\n", ansi.Wordwrap(table.Printable(fmt.Sprintf(format, args...)), 79, ""))
}

// sayRemedy words the instances to add, and the share of traffic to shed instead if that is not empty.
func (p *planPage) sayRemedy(additions []string, someTooSlow bool, less string) {
	switch {
	case len(additions) == 0:
	case someTooSlow:
		p.say("The rest would work with %s.", table.InWords(additions))
	case less != "":
		p.say("It would work with %s, or with %s less traffic.", table.InWords(additions), less)
	default:
		p.say("It would work with %s.", table.InWords(additions))
	}
}

const tooSlowAdvice = "No number of instances helps: raise the bound or speed up a step."

func (p *planPage) show(t *table.Table) {
	_ = t.WriteText(p) // a buffer takes everything
	p.WriteByte('\n')
}

func (p *planPage) write(w io.Writer) error {
	_, err := w.Write(p.Bytes()[:p.Len()-1])
	return err
}

// planFigure is a number with its unit. Unlike a string, a table sets it to the right.
type planFigure string

func planTime(seconds float64) planFigure { return planFigure(plan.Seconds(seconds).String()) }

func planShare(share float64) planFigure {
	if math.IsInf(share, 0) || math.IsNaN(share) {
		return "-"
	}
	if share < 1 {
		share = min(share, 0.999) // 99.97% of a bound must not read as all of it
	}
	return planFigure(fmt.Sprintf("%.1f%%", 100*share))
}
