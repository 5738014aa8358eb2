package draw

import "slices"

// maxInput bounds what a paste can put in an Input.
const maxInput = 500

// An Input is one line of text being edited. The zero value is empty.
type Input struct {
	text    []rune
	caret   int
	offered bool // the text is a suggestion, which typing replaces
}

// String returns the text.
func (in *Input) String() string { return string(in.text) }

// Offer suggests a text. Typing replaces it, and any editing key keeps it.
func (in *Input) Offer(text string) {
	*in = Input{}
	in.Insert(text)
	in.offered = true
}

// Insert adds text at the caret.
func (in *Input) Insert(text string) {
	if in.offered {
		*in = Input{}
	}
	for _, r := range text {
		if glyph, w := printable(r); w > 0 && len(in.text) < maxInput {
			in.text = slices.Insert(in.text, in.caret, glyph)
			in.caret++
		}
	}
}

// Edit applies an editing key, named as bubbletea names it, and ignores any other.
func (in *Input) Edit(key string) {
	in.offered = false
	switch key {
	case "left":
		in.caret = max(in.caret-1, 0)
	case "right":
		in.caret = min(in.caret+1, len(in.text))
	case "home", "ctrl+a":
		in.caret = 0
	case "end", "ctrl+e":
		in.caret = len(in.text)
	case "backspace", "ctrl+h":
		in.remove(max(in.caret-1, 0), in.caret)
	case "delete":
		in.remove(in.caret, min(in.caret+1, len(in.text)))
	case "ctrl+u":
		in.remove(0, in.caret)
	}
}

func (in *Input) remove(from, to int) { in.text, in.caret = slices.Delete(in.text, from, to), from }

// Input draws the text in the first row of c, scrolled to keep the caret in view.
func (c Canvas) Input(in *Input) {
	caret := Width(string(in.text[:in.caret]))
	x := min(c.W-2-caret, 0)
	s := Plain
	if in.offered {
		s = s.On(Selected)
	}
	c.Text(x, 0, s, in.String())
	under := " "
	if in.caret < len(in.text) {
		under = string(in.text[in.caret])
	}
	c.Text(x+caret, 0, Accent|Reverse, under)
}
