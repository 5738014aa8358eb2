package tui

import (
	"peerscope/tui/live"
)

// toggleFork moves to the private copy, or back. The copy waits meanwhile,
// unless the user did nothing with it.
func (m *Model) toggleFork() {
	switch {
	case m.viewer == m.joined && m.fork != nil:
		m.switchViewer(m.fork, "Back in your copy, as you left it. ctrl+f copies the class's run afresh.")
	case m.viewer == m.joined:
		m.copyAfresh()
	case m.fork.Session().Untouched():
		m.switchViewer(m.joined, "Back with everyone.")
		m.closeFork()
	default:
		m.succeeded(m.fork.Run(false))
		m.switchViewer(m.joined, "Back with everyone. F returns to your copy.")
	}
}

func (m *Model) copyAfresh() {
	if m.fork != nil {
		if m.succeeded(m.fork.CopyFrom(m.joined.Session())) {
			m.switchViewer(m.fork, "This is a new copy. u goes back to the one before.")
		}
		return
	}
	if session, err := m.joined.Session().Fork(*m.options.Fork); m.succeeded(err) {
		m.fork = session.Join(false)
		m.switchViewer(m.fork, "This copy is yours alone: space runs it, and F goes back.")
	}
}

func (m *Model) switchViewer(viewer *live.Viewer, message string) {
	if viewer != m.viewer {
		m.viewer.Watch(nil, nil)
		m.viewer, m.notices = viewer, viewer.Frame().Notices
		m.addCommand(m.awaitFrame())
		// Each run keeps its own progress in a lesson, and whoever comes back follows the class.
		m.progress, m.otherProgress = m.otherProgress, m.progress
		m.strayed, m.presentation = false, nil
	}
	m.Say(message)
}

func (m *Model) closeFork() {
	if m.fork != nil {
		m.fork.Session().Close()
		delete(m.awaited, m.fork)
		m.fork, m.viewer, m.otherProgress = nil, m.joined, lessonProgress{}
	}
}
