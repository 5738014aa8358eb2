//go:build unix

package tui

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/term"
	"golang.org/x/sys/unix"
)

// jobControl lends the terminal to the shell while the process is stopped, and notices when it is gone.
type jobControl struct {
	key                          chan struct{}
	stop, resume, hangup, resize chan os.Signal
}

func newJobControl() *jobControl {
	signals := func() chan os.Signal { return make(chan os.Signal, 1) }
	return &jobControl{make(chan struct{}, 1), signals(), signals(), signals(), signals()}
}

// underShell is false if nothing could continue the process, as in `xterm -e peerscope`.
func underShell() bool {
	session, _ := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return session != group
}

func (j *jobControl) suspendKey() tea.Cmd {
	if !underShell() {
		return nil
	}
	return func() tea.Msg {
		select {
		case j.key <- struct{}{}:
		default:
		}
		return nil
	}
}

// watch answers signals until ctx ends. They stay caught until release, so that a second hang-up cannot cut a save short.
func (j *jobControl) watch(ctx context.Context, program *tea.Program, hangUp func()) (release func()) {
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(j.hangup, syscall.SIGHUP)
	}
	if underShell() {
		signal.Notify(j.stop, syscall.SIGTSTP)
	}
	signal.Notify(j.resume, syscall.SIGCONT)
	// Bubble Tea listens only some time after it has read the size, and would miss a window that grows at once.
	signal.Notify(j.resize, syscall.SIGWINCH)
	go func() {
		defer hangUp()
		// A terminal can go without a signal, if that is ignored here or by the shell.
		check := time.NewTicker(250 * time.Millisecond)
		defer check.Stop()
		for term.IsTerminal(os.Stdin.Fd()) {
			select {
			case <-j.key:
				lendTerminal(ctx, program, func() { j.suspend(true) })
			case <-j.stop:
				lendTerminal(ctx, program, func() { j.suspend(false) })
			case <-j.resume: // after SIGSTOP, when the shell has put the terminal in its own modes
				lendTerminal(ctx, program, func() {})
			case <-j.resize:
				program.Send(tea.RequestWindowSize())
			case <-check.C:
			case <-j.hangup:
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { signal.Reset(syscall.SIGHUP, syscall.SIGTSTP, syscall.SIGCONT, syscall.SIGWINCH) }
}

// suspend returns once the process is continued. Ctrl+Z stops the whole job, which may be a script around this process.
func (j *jobControl) suspend(wholeJob bool) {
	signal.Ignore(syscall.SIGTSTP)
	defer signal.Notify(j.stop, syscall.SIGTSTP)
	if wholeJob {
		_ = unix.Kill(0, unix.SIGTSTP)
	}
	_ = unix.Kill(os.Getpid(), unix.SIGSTOP) // Go cannot give a caught SIGTSTP its own effect back
	<-j.resume
}

// lendTerminal restores the terminal for the length of a call, and then draws afresh.
func lendTerminal(ctx context.Context, program *tea.Program, meanwhile func()) {
	back := make(chan struct{})
	program.Send(tea.Exec(call(meanwhile), func(error) tea.Msg { close(back); return nil })())
	select {
	case <-back:
	case <-ctx.Done():
	}
}

// A call is a function as a tea.ExecCommand.
type call func()

func (c call) Run() error        { c(); return nil }
func (call) SetStdin(io.Reader)  {}
func (call) SetStdout(io.Writer) {}
func (call) SetStderr(io.Writer) {}
