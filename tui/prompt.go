package tui

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"peerscope/tui/draw"
)

// A prompt reads a line of text in place of the footer.
type prompt struct {
	question string
	input    textinput.Model
	// suggested is true until the first key. Typing then replaces the text, and any other key keeps it.
	suggested bool
	answer    func(text string) error
	refusal   string
}

// Ask implements screen.UI.
func (m *Model) Ask(question, initial string, answer func(string) error) {
	input := textinput.New()
	input.CharLimit = 500
	input.KeyMap.Paste.SetEnabled(false) // over SSH that would be the server's clipboard
	input.SetVirtualCursor(false)
	input.SetValue(initial)
	input.Focus()
	m.prompt = &prompt{question: question, input: input, suggested: true, answer: answer}
}

func (m *Model) editPrompt(key tea.KeyPressMsg) {
	p := m.prompt
	p.refusal = ""
	switch key.String() {
	case "esc":
		m.prompt = nil
	case "enter":
		m.prompt = nil // the answer may ask another question
		if err := p.answer(strings.TrimSpace(p.input.Value())); err != nil {
			m.prompt, p.refusal = p, m.errorText(err)
		}
	default:
		p.edit(key, key.Text != "")
	}
}

// edit takes a key or a paste.
func (p *prompt) edit(msg tea.Msg, addsText bool) {
	if p.suggested && addsText {
		p.input.Reset()
	}
	p.suggested = false
	p.input, _ = p.input.Update(msg)
}

// draw scrolls the text to keep the caret in view.
func (p *prompt) draw(c draw.Canvas) {
	const leastInput = 12
	x := c.Sub(0, 0, c.W-leastInput, 1).Text(0, 0, draw.Accent|draw.Bold, p.question+": ")
	c = c.At(x, 0).Rest()
	text, style := []rune(p.input.Value()+" "), draw.Plain
	if p.suggested {
		style = style.On(draw.Selected)
	}
	caret := draw.Width(string(text[:p.input.Position()]))
	left := min(c.W-2-caret, 0)
	c.Text(left, 0, style, p.input.Value())
	c.Text(left+caret, 0, draw.Accent|draw.Reverse, string(text[p.input.Position()]))
}

// parseNumber reads 0.25 or 25%.
func parseNumber(text string) (float64, error) {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		text = strings.TrimSpace(percent) + "e-2"
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		return 0, errors.New("type a number, such as 0.25 or 25%")
	}
	return v, nil
}
