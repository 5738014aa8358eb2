package tui

import (
	"slices"
	"sync"

	"peerscope/lessons"
	"peerscope/tui/draw"
	"peerscope/tui/screen"
)

// builtInLessons are parsed when first needed.
var builtInLessons = sync.OnceValue(func() []*Lesson {
	var all []*Lesson
	for _, name := range lessons.Names() {
		if s, err := lessons.Get(name); err == nil {
			lesson, _ := NewLesson(s) // the tests play every one
			all = append(all, lesson)
		}
	}
	return all
})

// lessonList is the dialog that opens a lesson, or leaves one.
type lessonList struct {
	m      *Model
	cursor draw.Cursor
}

// list has the user's own lesson too, and nil for leaving.
func (d *lessonList) list() []*Lesson {
	var list []*Lesson
	if d.m.progress.lesson != nil && !d.m.viewer.ReadOnly() {
		list = append(list, nil)
	}
	list = append(list, builtInLessons()...)
	own := d.m.options.Lesson
	if own != nil && !slices.ContainsFunc(builtInLessons(), func(l *Lesson) bool { return l.name == own.name && l.about == own.about }) {
		list = append(list, own)
	}
	return list
}

func (d *lessonList) draw(c draw.Canvas) {
	list := d.list()
	words := func(i int) (name, about string) {
		if list[i] == nil {
			return "leave", "End this lesson, and keep its run to play with."
		}
		return list[i].name, list[i].about
	}
	d.cursor.Move(0, len(list))
	name, about := words(d.cursor.Index)
	rows, detail := withDetail(dialogBox(c, 110, len(list)+3, "Lessons", "no paper needed"), 2, name)
	detail.Wrap(draw.Plain, about)
	rows.Table(draw.Table{Columns: []draw.Column{{Width: 12}, {Grow: true, Width: 10}}, Rows: len(list), Cursor: &d.cursor, Row: func(i int) []draw.Cell {
		name, about := words(i)
		return []draw.Cell{{Text: name, Style: draw.Bold}, {Text: about, Style: draw.Muted}}
	}})
}

func (d *lessonList) keys() []screen.Key {
	list := d.list()
	return append(screen.CursorKeys(&d.cursor, len(list), "lesson"), screen.Key{Names: "enter", Label: "open", Help: "Open the lesson", Do: do(func() {
		if lesson := list[min(d.cursor.Index, len(list)-1)]; lesson != nil {
			d.m.startLesson(lesson)
			return
		}
		d.m.leaveLesson()
		d.m.closeDialog()
	})})
}
