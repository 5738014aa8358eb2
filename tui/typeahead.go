package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"peerscope/tui/screen"
)

// A screen's key works from the last snapshot: ] raises the value that it shows. If
// that snapshot does not show the last key's effect yet, the key waits in a queue.
// Otherwise two quick presses would count as one.

const (
	// longestKeyWait is the longest that any other key waits behind such a key.
	longestKeyWait = 40 * time.Millisecond
	mostTypedAhead = 32
)

type (
	keystroke struct {
		tea.KeyPressMsg
		name string
		at   time.Time
	}
	keyOverdueMsg struct{}
)

func (m *Model) queueKey(key tea.KeyPressMsg) {
	m.queuedKeys = append(m.queuedKeys, keystroke{key, keyName(key), time.Now()})
	m.answerKeys()
	if len(m.queuedKeys) > 0 {
		m.sendAfter(longestKeyWait, keyOverdueMsg{})
	}
}

// answerKeys answers the keys that need not wait any longer.
func (m *Model) answerKeys() {
	for len(m.queuedKeys) > 0 {
		overdue := func(k keystroke) bool { return time.Since(k.at) >= longestKeyWait && !m.mustWait(k) }
		if len(m.queuedKeys) <= mostTypedAhead && m.mustWait(m.queuedKeys[0]) && !slices.ContainsFunc(m.queuedKeys, overdue) {
			return
		}
		key := m.queuedKeys[0]
		m.queuedKeys = m.queuedKeys[1:]
		m.lead()
		m.press(key)
		m.refresh()
	}
}

// mustWait reports whether the snapshot is out of date, and a key either changes
// the world by what it says or may be out of use only for that reason.
func (m *Model) mustWait(key keystroke) bool {
	if m.prompt != nil || m.topDialog() != nil || !m.frame.Behind && m.hasSnapshots() || hasKey(m.lessonKeys(), key.name) {
		return false
	}
	keys := m.localKeys()
	if taker, _, found := findKey(keys, key.name); found {
		return taker.Changes && !m.viewer.ReadOnly()
	}
	return slices.ContainsFunc(keys, func(k screen.Key) bool { return slices.Contains(strings.Fields(k.Names), key.name) })
}

// hasSnapshots reports whether the frame has every snapshot that the screen asks for.
func (m *Model) hasSnapshots() bool {
	for _, request := range m.tabs[m.current].requests() {
		if _, taken := m.frame.Snapshots[request]; !taken {
			return false
		}
	}
	return true
}
