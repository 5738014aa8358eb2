package tui

import (
	"slices"
	"sync"

	"peerscope/lessons"
	"peerscope/tui/draw"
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

// lessonMenu opens a lesson, the user's own included, or leaves the one that is open.
func (m *Model) lessonMenu(selected int) *menu {
	d := &menu{title: "Lessons", noun: "lesson", verb: "open", cursor: draw.Cursor{Index: selected}}
	if m.progress.lesson != nil && !m.viewer.ReadOnly() {
		d.items = append(d.items, menuItem{"leave", "End this lesson, and keep its run to play with.", func() {
			m.leaveLesson()
			m.closeDialog()
		}})
	}
	all, own := builtInLessons(), m.options.Lesson
	if own != nil && !slices.ContainsFunc(all, func(l *Lesson) bool { return l.name == own.name && l.about == own.about }) {
		all = append(slices.Clip(all), own)
	}
	for _, lesson := range all {
		d.items = append(d.items, menuItem{lesson.name, lesson.about, func() { m.startLesson(lesson) }})
	}
	return d
}
