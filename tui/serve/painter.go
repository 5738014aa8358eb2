package serve

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"github.com/charmbracelet/x/ansi"

	"peerscope/tui/draw"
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

	// leastGap parts the frames that answer keys, and usualGap all others.
	leastGap = 10 * time.Millisecond
	usualGap = 40 * time.Millisecond
	// A key's effect may come a little later from the simulation. So after a key
	// a few frames skip the queue, and more if the picture is still not whole.
	echoTime     = 100 * time.Millisecond
	echoFrames   = 2
	mostEchoTime = time.Second

	// packetBytes is about what SSH adds to a frame.
	packetBytes = 64
	// drawMicroseconds is how much of each second one visitor's frames may take to draw.
	drawMicroseconds = 100_000
)

// A painter sends one visitor's frames. It always draws the present, so a slow
// client or a busy server costs frames, and never delays a key or anyone else.
type painter struct {
	v             *visit
	stale, urgent chan struct{}

	// These are under the visit's lock.
	width, height int
	terminal      draw.Terminal
	keyed         time.Time
	echoes        int
	complete      bool

	frame      draw.Frame
	mouse      bool // is being reported
	last       time.Time
	bytes, cpu allowance
}

func newPainter(v *visit) *painter {
	const margin = 0.9 // keeps a short measurement, which may hold one frame more, under the limit
	return &painter{
		v: v, stale: make(chan struct{}, 1), urgent: make(chan struct{}, 1), cpu: newAllowance(drawMicroseconds, drawMicroseconds),
		bytes: newAllowance(margin*1000*float64(v.server.config.Limits.Kilobytes), packetBytes),
	}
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
	signal(p.urgent)
}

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
		p.v.sleep(max(leastGap-time.Since(p.last), p.cpu.wait()), nil)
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

// paint waits for its turn, unless a key or a presenter needs the frame.
func (p *painter) paint(hurried bool) string {
	if drawSlots := p.v.server.cpu.drawSlots; !hurried && !p.v.presenter {
		select {
		case drawSlots <- struct{}{}:
			defer func() { <-drawSlots }()
		case <-p.urgent:
		case <-p.v.ctx.Done():
			return ""
		}
	}
	p.v.mu.Lock()
	defer p.v.mu.Unlock()
	drain(p.stale)
	drain(p.urgent)
	p.last = time.Now()
	painting := p.v.model.Paint(&p.frame, p.width, p.height)
	output := p.terminal.Update(&p.frame, painting.Theme) + p.v.clipboard
	if painting.Mouse != p.mouse {
		p.mouse = painting.Mouse
		output += map[bool]string{true: mouseOn, false: mouseOff}[p.mouse]
	}
	p.complete, p.v.clipboard = painting.Complete, ""
	if p.echoes == echoFrames || p.echoes > 0 && output != "" {
		p.echoes--
	}
	p.cpu.spend(int(time.Since(p.last).Microseconds()))
	if painting.Animated {
		signal(p.stale)
	}
	if output != "" {
		p.charge(len(output)+packetBytes, hurried)
	}
	return output
}

// charge forgives the frames that keys asked for, beyond a little, or the picture would freeze after each.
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

func drain[T any](c chan T) {
	select {
	case <-c:
	default:
	}
}
