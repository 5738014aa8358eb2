package serve

import (
	"context"
	"fmt"

	"charm.land/ssh"
	gossh "golang.org/x/crypto/ssh"
)

// A window is one session channel. It stands between the client's requests and
// the SSH library, which would keep any number of variables, agree to forward
// an agent, and block on a change of size that nobody reads.
type window struct {
	gossh.NewChannel
	connection *connection
	closed     context.Context
	close      context.CancelFunc
	resizes    chan ssh.Window // holds only the latest
}

func (s *Server) openChannel(server *ssh.Server, conn *gossh.ServerConn, channel gossh.NewChannel, ctx ssh.Context) {
	c := ctx.Value(connectionKey{}).(*connection)
	select {
	case c.channels <- struct{}{}:
		defer func() { <-c.channels }()
	default:
		_ = channel.Reject(gossh.ResourceShortage, fmt.Sprintf("Sorry, one connection may have at most %d windows.", mostChannels))
		return
	}
	w := &window{NewChannel: channel, connection: c, resizes: make(chan ssh.Window, 1)}
	w.closed, w.close = context.WithCancel(ctx)
	defer w.close()
	handlers := &ssh.Server{PtyHandler: server.PtyHandler, Handler: func(session ssh.Session) { s.runSession(session, w) }}
	ssh.DefaultSessionHandler(handlers, conn, w, ctx)
}

// Accept implements gossh.NewChannel.
func (w *window) Accept() (gossh.Channel, <-chan *gossh.Request, error) {
	channel, requests, err := w.NewChannel.Accept()
	if err != nil {
		return nil, nil, err
	}
	passed := make(chan *gossh.Request)
	go w.filterRequests(requests, passed)
	return channel, passed, nil
}

func (w *window) filterRequests(requests <-chan *gossh.Request, passed chan<- *gossh.Request) {
	const mostRequests, mostBytes = 100, 1024
	defer close(passed)
	count := 0
	for request := range requests {
		switch request.Type {
		case "window-change":
			_ = request.Reply(w.resize(request.Payload), nil)
			continue
		case "env", "pty-req", "shell", "exec":
			count++
			if count <= mostRequests && len(request.Payload) <= mostBytes {
				passed <- request
				continue
			}
		}
		_ = request.Reply(false, nil)
	}
}

func (w *window) resize(payload []byte) bool {
	var size struct{ Columns, Rows, PixelsWide, PixelsHigh uint32 }
	if gossh.Unmarshal(payload, &size) != nil {
		return false
	}
	select {
	case <-w.resizes:
	default:
	}
	w.resizes <- ssh.Window{Width: int(size.Columns), Height: int(size.Rows)}
	return true
}
