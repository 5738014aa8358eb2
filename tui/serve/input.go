package serve

import (
	"time"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"peerscope/tui/wake"
)

const (
	// Keys beyond these are delayed, not lost.
	keysPerSecond, keyBurst = 100, 300
	// A key counts once more for each keyTime that it takes to answer.
	keyTime = 2 * time.Millisecond
	// keysPerSave is what a save counts as, since it takes the time of a world that others may share.
	keysPerSave = 50
	// mostUnread bounds a paste, or an escape sequence that never ends.
	mostUnread = 64 << 10
)

// readKeys stands in for bubbletea's own reader, which stays blocked for ever
// if keys follow the one that quits.
func (v *visit) readKeys(program *tea.Program) {
	pty, _, _ := v.session.Pty()
	events := make(chan uv.Event)
	go v.protect(func() {
		defer close(events)
		_ = uv.NewTerminalReader(v, pty.Term).StreamEvents(v.ctx, events) // a visitor without keys can still watch
	})
	for event := range events {
		switch event := event.(type) {
		case uv.KeyPressEvent, uv.MouseClickEvent, uv.MouseWheelEvent, uv.BackgroundColorEvent:
			v.countKeys(1)
		case uv.PasteEvent:
			v.countKeys(1 + len(event.Content)/100)
		default:
			continue
		}
		program.Send(event)
	}
}

// countKeys notes so many keys, and waits if they come too fast.
func (v *visit) countKeys(keys int) {
	now := time.Now().UnixNano()
	v.unread.Store(0)
	v.lastKey.Store(now)
	if v.presenter {
		v.server.lastPresenterKey.Store(now)
		return
	}
	v.sleep(v.keys.spend(keys), nil)
}

// Read implements io.Reader.
func (v *visit) Read(p []byte) (int, error) {
	n, err := v.session.Read(p)
	if v.unread.Add(int64(n)) > mostUnread {
		v.end(errFlood)
		return 0, errFlood
	}
	return n, err
}

// sleep ends early on a signal, or with the visit.
func (v *visit) sleep(d time.Duration, woken wake.Signal) {
	if d <= 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-woken:
	case <-v.ctx.Done():
	}
}
