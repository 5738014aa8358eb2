package draw

import "image"

// A target is a part of a frame that answers to the mouse, and the value that a click there finds.
type target struct {
	area  image.Rectangle
	value any
}

// A Row is what the mouse finds on a table that has a cursor.
type Row struct {
	Cursor *Cursor
	Index  int
}

// A PaneTitle is what the mouse finds on the top of a pane: its number in Canvas.Zoomed.
type PaneTitle int

// SetTarget makes a click on c find a value, in place of whatever lay there before.
func (c Canvas) SetTarget(value any) {
	if c.frame != nil {
		c.frame.targets = append(c.frame.targets, target{c.clip, value})
	}
}

// At returns the value of the last target over a cell, or nil.
func (f *Frame) At(x, y int) any {
	for i := len(f.targets) - 1; i >= 0; i-- {
		if image.Pt(x, y).In(f.targets[i].area) {
			return f.targets[i].value
		}
	}
	return nil
}
