package serve

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"charm.land/ssh"
	"charm.land/wish/v2"

	"peerscope/internal/parallel"
	"peerscope/tui"
	"peerscope/tui/live"
)

const (
	errCommand    = refusal("This server runs no commands. Connect without one to see peerscope.")
	errNoTerminal = refusal("peerscope needs a terminal. Connect from one, or with ssh -tt.")
	errPanic      = refusal("Sorry, something went wrong on the server. Please connect again.")
	errStopping   = refusal("The server is stopping. Thank you for visiting.")
	errMemory     = refusal("Sorry, this server has no memory for another visitor. Please try again later.")
	errFlood      = refusal("Sorry, that was too much input at once.")
	errStalled    = refusal("The client stopped reading.")
	errGone       = refusal("The client went away.")
)

// runSession is the whole of one visit, from the request for a shell to the exit status.
func (s *Server) runSession(session ssh.Session, w *window) {
	log := s.config.Log.With("user", fmt.Sprintf("%.40s", session.User()), "from", session.RemoteAddr())
	v := &visit{server: s, session: session, window: w, presenter: s.presenters.has(session.PublicKey())}
	release, err := v.takeSeat()
	if err != nil {
		log.Info("refused", "cause", err)
		wish.Fatalf(session, "%v\n", err)
		return
	}
	defer release()
	v.account = s.memory.Open()
	defer v.account.Close()
	defer w.connection.keepOpen()()
	began := time.Now()
	log.Info("joined", "role", v.role())
	err = parallel.Protect(v.run)
	if p, ok := errors.AsType[*parallel.Panic](err); ok {
		log.Error("panic", "value", p.Value, "stack", string(p.Stack))
		err = errPanic
	}
	if err != nil {
		log = log.With("cause", err)
	}
	log.Info("left", "after", time.Since(began).Round(time.Second))
	v.sayGoodbye(err)
}

func (v *visit) takeSeat() (release func(), err error) {
	switch _, _, terminal := v.session.Pty(); {
	case v.session.RawCommand() != "":
		return nil, errCommand
	case !terminal:
		return nil, errNoTerminal
	case v.presenter:
		return func() {}, nil
	}
	return v.server.quotas.visitors.take(v.session.RemoteAddr())
}

func (v *visit) role() string {
	switch {
	case v.server.class == nil:
		return "visitor"
	case v.presenter:
		return "presenter"
	}
	return "viewer"
}

// openModel gives the visitor a model of the class's world, or of a new one.
func (v *visit) openModel() (leave func(), err error) {
	if err := v.account.Reserve(screenBytes); err != nil && !v.presenter {
		return nil, errMemory
	}
	options := tui.Options{Save: v.save, Shared: true, Lesson: v.server.lesson}
	own := v.server.privateWorld()
	if class := v.server.class; class != nil {
		options.Role, options.Fork = v.role(), &own
		v.model = tui.New(class.Join(!v.presenter), options)
		return v.model.Close, nil
	}
	session, err := live.Start(v.server.config.Scenario, own)
	if errors.Is(err, live.ErrNoMemory) {
		return nil, errMemory
	}
	if err != nil {
		return nil, err
	}
	v.model = tui.New(session.Join(false), options)
	return session.Close, nil
}

// sayGoodbye prints the saved runs, since many terminals keep programs from the clipboard.
func (v *visit) sayGoodbye(cause error) {
	defer time.AfterFunc(goodbyeTime, v.window.connection.drop).Stop()
	wish.Print(v.session, restoreTerminal, strings.Join(v.saved, ""))
	status := 0
	if cause != nil {
		wish.Errorln(v.session, cause)
		if !errors.Is(cause, errStopping) {
			status = 1
		}
	}
	_ = v.session.Exit(status) // the client may be gone
}
