package serve

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/charmbracelet/x/ansi"

	"peerscope/tui/draw"
	"peerscope/tui/fair"
	"peerscope/tui/wake"
)

const (
	prepareTerminal = ansi.SetModeAltScreenSaveCursor + ansi.HideCursor + ansi.ResetModeAutoWrap +
		ansi.SetModeBracketedPaste + ansi.RequestBackgroundColor
	restoreTerminal = ansi.ResetStyle + mouseOff + ansi.ResetModeBracketedPaste + ansi.SetModeAutoWrap +
		ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor
	mouseOn  = ansi.SetModeMouseNormal + ansi.SetModeMouseExtSgr
	mouseOff = ansi.ResetModeMouseNormal + ansi.ResetModeMouseExtSgr
)

const (
	mostColumns, mostRows = 400, 120

	// leastGap is the least time between frames that answer keys, and usualGap between all others.
	leastGap = 10 * time.Millisecond
	usualGap = 40 * time.Millisecond
	// A key's effect may come a little later from the simulation. So after a key
	// a few frames skip the queue, and more if the picture is still not complete.
	echoTime     = 100 * time.Millisecond
	echoFrames   = 2
	mostEchoTime = time.Second

	// packetBytes is about what SSH adds to a frame.
	packetBytes = 64
)

// A painter sends one visitor's frames. It always draws the present, so a slow
// client or a busy server costs frames, and never delays a key or anyone else.
type painter struct {
	v             *visit
	stale, urgent wake.Signal
	worker        *fair.Worker // nil for a presenter, who never queues

	// These are under the visit's lock.
	width, height int
	terminal      draw.Terminal
	keyed         time.Time // the last key or resize
	echoes        int       // frames that may still skip the queue for it
	complete      bool      // the last frame had all its snapshots

	frame draw.Frame
	mouse bool // is being reported
	last  time.Time
	bytes allowance
}

func newPainter(v *visit) *painter {
	const margin = 0.9 // keeps a short measurement, which may hold one frame more, under the limit
	p := &painter{
		v: v, stale: wake.New(), urgent: wake.New(),
		bytes: newAllowance(margin*1000*float64(v.server.config.Limits.Kilobytes), packetBytes),
	}
	if !v.presenter {
		p.worker = v.server.cores.NewWorker()
	}
	return p
}

// resize takes the usual size for a terminal that does not know its own.
func (p *painter) resize(width, height int) {
	p.width, p.height = min(cmp.Or(width, 80), mostColumns), min(cmp.Or(height, 24), mostRows)
	p.terminal.Forget()
	if width > mostColumns || height > mostRows {
		p.v.model.Say(fmt.Sprintf("Sorry, this server draws at most %dx%d. A larger font will fill your window.", mostColumns, mostRows))
	}
}

// hurry says that the visitor is waiting for an answer.
func (p *painter) hurry() {
	p.keyed, p.echoes = time.Now(), echoFrames
	p.worker.Hurry()
	p.urgent.Send()
}

// hurried reports whether the next frame answers a key.
func (p *painter) hurried() bool {
	p.v.mu.Lock()
	defer p.v.mu.Unlock()
	since := time.Since(p.keyed)
	drives := !p.v.model.Viewer().ReadOnly()
	return p.echoes == echoFrames || drives && p.echoes > 0 && since < echoTime || !p.complete && since < mostEchoTime
}

func (p *painter) run() {
	p.send(prepareTerminal)
	for {
		select {
		case <-p.stale:
		case <-p.v.ctx.Done():
			return
		}
		p.v.sleep(leastGap-time.Since(p.last), nil)
		hurried := p.hurried()
		if !hurried {
			wait := usualGap - time.Since(p.last)
			if !p.v.presenter {
				wait = max(wait, p.bytes.wait())
			}
			p.v.sleep(wait, p.urgent)
			hurried = p.hurried()
		}
		p.send(p.paint(hurried))
	}
}

// paint returns what makes the client's screen show the present.
func (p *painter) paint(hurried bool) string {
	if hurried {
		p.worker.Hurry()
	}
	p.worker.Take(p.v.ctx)
	defer p.worker.Release()
	p.v.mu.Lock()
	defer p.v.mu.Unlock()
	p.stale.Clear()
	p.urgent.Clear()
	p.last = time.Now()
	painting := p.v.model.Paint(&p.frame, p.width, p.height)
	output := p.terminal.Update(&p.frame, painting.Theme) + p.v.clipboard
	switch {
	case painting.Mouse && !p.mouse:
		output += mouseOn
	case !painting.Mouse && p.mouse:
		output += mouseOff
	}
	p.mouse, p.complete, p.v.clipboard = painting.Mouse, painting.Complete, ""
	if p.echoes == echoFrames || p.echoes > 0 && output != "" {
		p.echoes--
	}
	if painting.Animated {
		p.stale.Send()
	}
	if output != "" {
		p.charge(len(output)+packetBytes, hurried)
	}
	return output
}

// charge counts a frame against the bandwidth. Answers to keys run up at most a second of debt,
// or the picture would freeze after each.
func (p *painter) charge(bytes int, hurried bool) {
	if hurried {
		oneSecond := int(p.bytes.Limit())
		bytes = min(bytes, oneSecond+int(p.bytes.Tokens()))
	}
	p.bytes.spend(bytes)
}

func (p *painter) send(output string) {
	if output == "" {
		return
	}
	defer time.AfterFunc(p.v.server.config.Limits.Stall, func() {
		p.v.end(errStalled)
		p.v.window.connection.drop()
	}).Stop()
	if _, err := io.WriteString(p.v.session, output); err != nil {
		p.v.end(errGone)
	}
}
