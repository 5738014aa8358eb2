package draw

import "strings"

// A Zoom picks a pane: the first with Title in its title or, if that is empty, the Nth. The zero value picks none.
type Zoom struct {
	Title string
	Nth   int
}

// zoom is the state of a frame during Canvas.Zoomed.
type zoom struct {
	Zoom
	counting bool
	body     Canvas
	chosen   int
	// layer takes the chosen pane, so that the screen needs no layout for it and draws nothing over it.
	layer *Frame
}

// Zoomed calls paint, and gives one of the panes that it draws the whole of c.
// It returns the titles of them all, and which one that was, counting from 1.
func (c Canvas) Zoomed(which Zoom, paint func(Canvas)) (titles []string, nth int) {
	f := c.frame
	f.zoom, f.panes = zoom{Zoom: which, counting: true, body: c, layer: f.zoom.layer}, nil
	paint(c)
	f.zoom.counting = false
	if f.zoom.chosen > 0 {
		layer := f.zoom.layer
		for y := c.clip.Min.Y; y < c.clip.Max.Y; y++ {
			copy(f.cells[y*f.w:][c.clip.Min.X:c.clip.Max.X], layer.cells[y*f.w+c.clip.Min.X:])
		}
		c.SetTarget(nil)
		f.targets, f.moving = append(f.targets, layer.targets...), f.moving || layer.moving
	}
	return f.panes, f.zoom.chosen
}

// placePane notes a pane that is about to be drawn on c, and returns where to draw it.
func (c Canvas) placePane(title string) Canvas {
	f := c.frame
	if f == nil || !f.zoom.counting {
		return c
	}
	f.panes = append(f.panes, title)
	z, n := &f.zoom, len(f.panes)
	named := z.Title != "" && strings.Contains(strings.ToLower(title), strings.ToLower(z.Title))
	if z.chosen == 0 && (named || z.Title == "" && z.Nth == n) {
		if z.layer == nil {
			z.layer = new(Frame)
		}
		z.layer.Reset(f.w, f.h)
		z.chosen, c = n, z.body
		c.frame = z.layer
	}
	c.Row(0).SetTarget(PaneTitle(n))
	return c
}
