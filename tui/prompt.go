package tui

import (
	"strings"

	"peerscope/tui/draw"
)

// A prompt reads a line of text in place of the footer.
type prompt struct {
	question string
	input    draw.Input
	answer   func(text string) error
	refusal  string
}

func (m *Model) editPrompt(key, text string) {
	p := m.prompt
	p.refusal = ""
	switch {
	case key == "esc":
		m.prompt = nil
	case key == "enter":
		m.prompt = nil // the answer may ask another question
		if err := p.answer(strings.TrimSpace(p.input.String())); err != nil {
			m.prompt, p.refusal = p, m.errorText(err)
		}
	case text != "":
		p.input.Insert(text)
	default:
		p.input.Edit(key)
	}
}
