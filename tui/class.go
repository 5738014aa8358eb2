package tui

// A presentation is what a presenter shows the class, beyond the world.
type presentation struct {
	view     view
	progress lessonProgress
}

// classState is the part of a Model that leads a class, or follows one.
type classState struct {
	presentation *presentation // the last that was presented or followed
	leading      bool          // a presenter whose view the class follows
	strayed      bool          // a viewer who has stopped following
}

// following reports whether the model goes where a presenter does.
func (m *Model) following() bool {
	return m.options.Role != "" && m.viewer == m.joined && !m.strayed && !m.leading
}

// stopFollowing notes that the user has chosen what to see.
func (m *Model) stopFollowing() {
	m.pendingSelection = nil
	m.strayed = m.viewer.ReadOnly()
}

// followPresentation takes over what another presents. A presenter does so too,
// and thus finds the lesson again after a dropped connection.
func (m *Model) followPresentation() {
	shown, _ := m.frame.Presentation.(*presentation)
	if shown == nil || shown == m.presentation || m.viewer != m.joined {
		return
	}
	m.presentation, m.progress, m.leading = shown, shown.progress, false
	if !m.strayed {
		m.applyView(shown.view)
	}
}

func (m *Model) followAgain() {
	m.strayed, m.presentation, m.dialog = false, nil, nil
	m.Say("You are following the presenter again.")
}

// present shows the class what the presenter has just been shown.
func (m *Model) present() {
	if !m.leading || m.viewer != m.joined {
		return
	}
	now := &presentation{m.view(), m.progress}
	if m.pendingSelection != nil {
		now.view.selection = m.pendingSelection
	}
	if m.presentation == nil || m.presentation.progress != now.progress || !m.presentation.view.equal(now.view) {
		m.presentation = now
		_ = m.viewer.SetPresentation(now) // a presenter may
	}
}

// lead notes that the user has done something, which makes a presenter the one whom all follow.
func (m *Model) lead() { m.leading = m.options.Role != "" && !m.joined.ReadOnly() }
