package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/ssh"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"peerscope/internal/parallel"
	"peerscope/tui"
	"peerscope/tui/live"
)

// A visit is one visitor's bubbletea program. The program only updates the
// model; a painter draws it, when that is worth the time and the bytes.
type visit struct {
	server    *Server
	session   ssh.Session
	window    *window
	presenter bool
	account   *live.Account // for the screen and the saved runs

	ctx     context.Context
	end     context.CancelCauseFunc
	painter *painter
	keys    allowance
	lastKey atomic.Int64 // in Unix nanoseconds
	unread  atomic.Int64 // bytes of input since the last key or paste

	mu         sync.Mutex // guards the rest, between the program and the painter
	model      *tui.Model
	saved      []string // runs, to be printed at the end
	savedBytes int
	clipboard  string // yet to be sent
}

const mostSavedBytes = 4 << 20

var errQuit = errors.New("the visitor quit")

// run returns nil if the visitor quit, and otherwise why the visit ended.
func (v *visit) run() error {
	leave, err := v.openModel()
	if err != nil {
		return err
	}
	defer leave()
	v.ctx, v.end = context.WithCancelCause(context.Background())
	defer v.end(errPanic)
	defer context.AfterFunc(v.server.serving, func() { v.end(errStopping) })()
	defer context.AfterFunc(v.window.closed, func() { v.end(errGone) })()

	// Colours follow the client's variables alone. The first frame must know them, so they cannot wait for the program.
	pty, _, _ := v.session.Pty()
	environment := append(v.session.Environ(), "TERM="+pty.Term)
	profile := tui.ColourProfile(colorprofile.Env(environment), environment)
	v.keys, v.painter = newAllowance(keysPerSecond, keyBurst), newPainter(v)
	v.lastKey.Store(time.Now().UnixNano())
	for _, msg := range []tea.Msg{tea.EnvMsg(environment), tea.ColorProfileMsg{Profile: profile}, resizeMsg(pty.Window)} {
		v.Update(msg)
	}
	program := tea.NewProgram(v, tea.WithContext(v.ctx), tea.WithEnvironment(environment), tea.WithColorProfile(profile),
		tea.WithInput(nil), tea.WithOutput(io.Discard), tea.WithoutRenderer(), tea.WithFPS(1), tea.WithoutSignalHandler())

	var helpers sync.WaitGroup
	helpers.Go(func() { v.protect(v.painter.run) })
	helpers.Go(func() { v.protect(func() { v.watchSizeAndIdleness(program) }) })
	go v.protect(func() { v.readKeys(program) }) // ends with the channel, after the goodbye
	_, err = program.Run()
	v.end(cmp.Or(err, errQuit))
	defer time.AfterFunc(goodbyeTime, v.window.connection.drop).Stop()
	helpers.Wait()
	for _, run := range v.model.Unsaved() {
		v.saved = append(v.saved, printedRun(tui.FileName(run), run.TOML()))
	}
	if cause := context.Cause(v.ctx); !errors.Is(cause, errQuit) {
		return cause
	}
	return nil
}

// protect turns a panic into the end of this visit.
func (v *visit) protect(work func()) {
	err := parallel.Protect(func() error {
		work()
		return nil
	})
	if err != nil {
		v.end(err)
	}
}

// watchSizeAndIdleness passes on changes of size, and ends an idle visit.
func (v *visit) watchSizeAndIdleness(program *tea.Program) {
	limit := v.server.config.Limits.Idle
	for {
		idle := time.Since(time.Unix(0, max(v.lastKey.Load(), v.server.lastPresenterKey.Load())))
		if idle >= limit {
			v.end(refusal(fmt.Sprintf("No key was pressed for %v, so your place is free again. You are welcome back.", limit)))
		}
		select {
		case size := <-v.window.resizes:
			program.Send(resizeMsg(size))
		case <-time.After(limit - idle):
		case <-v.ctx.Done():
			return
		}
	}
}

type resizeMsg ssh.Window

// Init implements tea.Model.
func (v *visit) Init() tea.Cmd {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.model.Init()
}

// View implements tea.Model. Nothing renders it.
func (v *visit) View() tea.View { return tea.View{} }

// Update implements tea.Model.
func (v *visit) Update(msg tea.Msg) (_ tea.Model, command tea.Cmd) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.protect(func() {
		switch msg := msg.(type) {
		case tea.WindowSizeMsg:
			return // the program knows no size, and the model must not draw
		case resizeMsg:
			v.painter.resize(msg.Width, msg.Height)
			v.painter.hurry()
		case tea.KeyPressMsg, tea.PasteMsg, tea.MouseMsg, tea.BackgroundColorMsg:
			v.painter.hurry()
		}
		began := time.Now()
		_, command = v.model.Update(msg)
		v.keys.spend(int(time.Since(began) / keyTime))
		v.painter.stale.Send()
	})
	return v, command
}

func printedRun(name string, file []byte) string {
	return fmt.Sprintf("# Save this as %s\n%s\n", name, file)
}

// save is called from Update.
func (v *visit) save(name string, file []byte) (report string, err error) {
	v.keys.spend(keysPerSave)
	run := printedRun(name, file)
	if !slices.Contains(v.saved, run) {
		bytes := v.savedBytes + len(run)
		full := bytes > mostSavedBytes || v.account.Reserve(screenBytes+bytes) != nil
		if full && len(v.saved) > 0 {
			return "", errors.New("there is no room for another saved run; quit to have the earlier ones printed")
		}
		v.saved, v.savedBytes = append(v.saved, run), bytes
	}
	v.clipboard = ansi.SetSystemClipboard(string(file))
	return "Saved: it is printed when you quit. Your terminal may also have put it on the clipboard.", nil
}
