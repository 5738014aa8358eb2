package tui

import (
	"cmp"
	"fmt"
	"slices"

	"peerscope/lessons"
	"peerscope/tui/draw"
	"peerscope/tui/live"
	"peerscope/tui/screen"
	"peerscope/world"
	"peerscope/world/scenario"
)

// A Lesson is a scenario's steps, ready to show. Any number of models may share it.
type Lesson struct {
	name, about string
	scenes      []scenario.Scene
}

// NewLesson checks what can be known of a scenario's steps without a world. It returns nil if there are none.
func NewLesson(s *world.Scenario) (*Lesson, error) {
	scenes, err := s.Scenes()
	if err != nil || len(scenes) == 0 {
		return nil, err
	}
	tabs := modelWithoutSession(scenes[0]).tabs
	for i, scene := range scenes {
		if _, err := findScreen(tabs, scene.Screen); err != nil {
			return nil, scenario.StepError(i, err)
		}
	}
	return &Lesson{s.Name, s.About, scenes}, nil
}

// A lessonProgress is how far someone has got in a lesson. The zero value is outside any.
type lessonProgress struct {
	lesson   *Lesson
	step     int
	choice   int // under the cursor, or the one given
	revealed bool
}

// lessonState is the part of a Model that plays a lesson.
type lessonState struct {
	progress       lessonProgress
	otherProgress  lessonProgress // in the private copy while the class is shown, and the reverse
	messagesToStep int            // for the step on show
	answers        map[int]bool   // by step, whether the first one given was right
}

func (p lessonProgress) scene() *scenario.Scene { return &p.lesson.scenes[p.step] }

func (p lessonProgress) asking() bool { return p.scene().Ask != "" && !p.revealed }

// startLesson opens a lesson. Someone who may only watch gets it in a private copy.
func (m *Model) startLesson(lesson *Lesson) {
	if m.viewer.ReadOnly() {
		m.toggleFork()
	}
	if m.succeeded(m.viewer.SetAlarm(live.Alarm{})) { // a lesson may show a violation, and go on
		m.dialog, m.answers = nil, map[int]bool{}
		m.showStep(lesson, 0, true)
	}
}

func (m *Model) leaveLesson() {
	if m.progress.lesson != nil {
		m.progress, m.messagesToStep = lessonProgress{}, 0
		m.succeeded(m.viewer.SetAlarm(live.Alarm{OnViolation: true}))
	}
}

// showStep puts the world where the lesson has it, whatever the learner did meanwhile, so that the words stay true.
func (m *Model) showStep(lesson *Lesson, step int, withView bool) {
	scene := &lesson.scenes[step]
	if !m.succeeded(m.viewer.ShowScene("the lesson's step", scene.Variants, scene.Changes, scene.From)) {
		return
	}
	m.progress, m.message.text = lessonProgress{lesson: lesson, step: step}, ""
	m.succeeded(cmp.Or(m.viewer.SetSpeed(scene.Speed), m.viewer.RunUntil(scene.To)))
	m.frame, m.messagesToStep = m.viewer.Frame(), scene.Messages
	if withView {
		m.applyView(view{screen: scene.Screen, selection: scene.Selection, zoom: scene.Zoom})
	}
}

// stepLessonMessages waits for the selection, which decides what messages the screen shows.
func (m *Model) stepLessonMessages() {
	if due := m.messagesToStep; due > 0 && m.pendingSelection == nil {
		m.messagesToStep = 0
		m.succeeded(m.viewer.StepMessage(m.tracingTab().request(), due))
		m.frame = m.viewer.Frame()
	}
}

// nextStep leaves a step by a key. If the lesson waited for it and does nothing in its place, it does its usual job.
func (m *Model) nextStep(key string) {
	p := m.progress
	if p.step == len(p.lesson.scenes)-1 {
		m.finishLesson()
		return
	}
	usual := p.scene().Wait != "" && p.lesson.scenes[p.step+1].Quiet
	m.showStep(p.lesson, p.step+1, !usual)
	if usual {
		m.dispatch(slices.Concat(m.localKeys(), m.globalKeys()), key)
	}
}

func (m *Model) finishLesson() {
	right, name := 0, m.progress.lesson.name
	for _, wasRight := range m.answers {
		if wasRight {
			right++
		}
	}
	score := ""
	if len(m.answers) > 0 {
		score = fmt.Sprintf(", with %d of %s right", right, draw.Plural(len(m.answers), "answer"))
	}
	m.leaveLesson()
	if i := slices.Index(lessons.Names(), name); i >= 0 && i+1 < len(lessons.Names()) {
		m.dialog, m.dialogKey = m.lessonMenu(i+1), "T"
	}
	m.showUntilKey("That is the end of the lesson"+score+". The run is yours to play with.", draw.Good)
}

func (m *Model) reveal() {
	p := &m.progress
	p.revealed = true
	if _, again := m.answers[p.step]; !again && len(p.scene().Choices) > 0 {
		m.answers[p.step] = p.choice+1 == p.scene().Right
	}
}

// lessonKeys come before a screen's, while a lesson is open and no dialog is.
func (m *Model) lessonKeys() []screen.Key {
	if m.topDialog() != nil {
		return nil
	}
	return m.progressKeys()
}

func (m *Model) progressKeys() []screen.Key {
	p := m.progress
	if p.lesson == nil || m.viewer.ReadOnly() {
		return nil
	}
	scene := p.scene()
	back := screen.Key{Names: "backspace", Label: "previous", Help: "Go to the step before", Off: p.step == 0,
		Do: screen.Do(func() { m.showStep(p.lesson, p.step-1, true) })}
	switch {
	case p.asking():
		choices := len(scene.Choices)
		return []screen.Key{
			{Names: "up down", Label: "choose", Help: "Choose an answer", Off: choices == 0,
				Do: func(_ screen.UI, which int) { m.progress.choice = screen.Rotate(p.choice, which, choices) }},
			{Names: "enter", Label: "answer", Help: "Reveal the answer", Do: screen.Do(m.reveal)}, back,
		}
	case scene.Wait != "" && scene.Wait != "enter":
		return []screen.Key{
			{Names: scene.Wait, Label: "go on", Help: "Do as the lesson asks", Do: screen.Do(func() { m.nextStep(scene.Wait) })},
			{Names: "enter", Help: "Be reminded of that key", Do: screen.Do(func() { m.Say("Press " + keyText(scene.Wait) + " to go on.") })}, back,
		}
	}
	return []screen.Key{{Names: "enter", Label: "go on", Help: "Go to the next step", Do: screen.Do(func() { m.nextStep("enter") })}, back}
}
