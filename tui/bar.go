package tui

import (
	"slices"

	"peerscope/tui/draw"
)

// A barItem is a value in the header or the footer, with muted words around it.
type barItem struct {
	// Where there is no room for all, the items of least importance go.
	importance           int
	before, value, after string
	style                draw.Style
	target               any // of a click
}

func (it barItem) width() int { return draw.Width(it.before + it.value + it.after) }

// badge is an item of one bold value.
func badge(importance int, style draw.Style, value string) barItem {
	return barItem{importance: importance, value: value, style: style | draw.Bold}
}

func (it barItem) between(before, after string) barItem {
	it.before, it.after = before, after
	return it
}

// fitting drops items until the rest fit in a width, with a gap between each two.
func fitting(items []barItem, width, gap int) []barItem {
	total := -gap
	for _, it := range items {
		total += it.width() + gap
	}
	for total > width && len(items) > 1 {
		least := 0
		for i, it := range items {
			if it.importance <= items[least].importance {
				least = i
			}
		}
		total -= items[least].width() + gap
		items = slices.Delete(items, least, least+1)
	}
	return items
}

func drawBar(c draw.Canvas, items []barItem, gap int) {
	pen := c.At(0, 0)
	for _, it := range items {
		c.Sub(pen.X, 0, it.width(), 1).SetTarget(it.target)
		pen = pen.Put(draw.Muted, it.before).Put(it.style, it.value).Put(draw.Muted, it.after)
		pen.X += gap
	}
}
