package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"peerscope/lessons"
	"peerscope/tui/draw"
)

// A cardLine is a row of the card on which a lesson speaks.
type cardLine struct {
	text   string
	style  draw.Style
	choice int // counting from 1, if it offers one
}

// A choiceTarget is where a click gives an answer.
type choiceTarget int

const (
	// cardWidth keeps lines short enough to read on a wide screen.
	cardWidth = 110
	// cardRows is the least, so that the screen above keeps its size from step to step.
	cardRows = 4
)

func (m *Model) cardLines(width int) []cardLine {
	var lines []cardLine
	p, scene, caption := m.progress, m.progress.scene(), m.caption()
	add := func(style draw.Style, text string) {
		for _, line := range draw.Lines(caption.fill(strings.TrimSpace(text)), min(width, cardWidth)) {
			lines = append(lines, cardLine{text: line, style: style})
		}
	}
	switch {
	case !p.revealed:
		add(draw.Plain, scene.Say)
		add(draw.Accent|draw.Bold, scene.Ask)
		for i, choice := range scene.Choices {
			for _, line := range draw.Lines(choice, min(width, cardWidth)-2) {
				lines = append(lines, cardLine{line, draw.Plain, i + 1})
			}
		}
		return lines
	case len(scene.Choices) == 0:
		add(draw.Accent, scene.Ask)
	case p.choice+1 == scene.Right:
		add(draw.Good|draw.Bold, "✓ Right: "+scene.Choices[p.choice])
	default:
		add(draw.Warn|draw.Bold, "✕ Not quite. The answer is: "+scene.Choices[scene.Right-1])
	}
	add(draw.Plain, scene.Answer)
	return lines
}

func (m *Model) drawCard(c draw.Canvas, lines []cardLine) {
	p := m.progress
	top := c.Row(0)
	top.Shade(draw.Selected)
	right := top.Right(0, draw.Muted, fmt.Sprintf(" %d of %d ", p.step+1, len(p.lesson.scenes)))
	pen := top.Sub(0, 0, right, 1).At(1, 0).Put(draw.Accent|draw.Bold, cmp.Or(p.scene().Title, p.lesson.name))
	text, style := m.lessonVerdict()
	pen.Put(draw.Plain, "  ").Rest().Right(0, style, text)
	body := c.Below(1)
	body.Shade(draw.Band)
	body = body.Inset(1, 0)
	first := 0
	if p.asking() { // on a low screen the choice under the cursor matters most
		first = max(slices.IndexFunc(lines, func(l cardLine) bool { return l.choice == p.choice+1 })+1-body.H, 0)
	}
	for y, line := range lines[first:] {
		if line.choice == 0 {
			body.Text(0, y, line.style, line.text)
			continue
		}
		mark, style := "○ ", draw.Plain
		if line.choice == p.choice+1 {
			mark, style = "● ", draw.Bold
		}
		if first+y > 0 && lines[first+y-1].choice == line.choice {
			mark = "  "
		}
		body.At(0, y).Put(draw.Accent, mark).Put(style, line.text)
		body.Row(y).SetTarget(choiceTarget(line.choice - 1))
	}
}

// lessonVerdict judges the step's expectations by the present, so that a learner who changes the run sees them turn.
func (m *Model) lessonVerdict() (string, draw.Style) {
	scene, last := m.progress.scene(), m.caption().last
	switch {
	case m.frame.Behind || !m.frame.Ready || m.frame.Target != m.frame.Cycle:
		return "", draw.Plain
	case m.frame.Running && last.Cycle < scene.To:
		return "▶ until cycle " + draw.Count(scene.To) + " ", draw.Good
	case last.Cycle < scene.To || m.progress.asking():
		return "", draw.Plain
	}
	if err := lessons.CheckMetrics(scene.Step, m.frame.Metrics); err != nil {
		return "✕ " + err.Error() + " ", draw.Bad
	}
	var met []string
	for _, e := range scene.Expect {
		mark := lessons.Judge(e, last)
		if !mark.Met {
			return fmt.Sprintf("✕ %s is %s, and should be %s ", e.Key, draw.Number(mark.Value), e.Event().Bounds()), draw.Bad | draw.Bold
		}
		met = append(met, "✓ "+cmp.Or(e.Text, e.Key+" is "+draw.Number(mark.Value))+" ")
	}
	return strings.Join(met, " "), draw.Good
}
