package serve

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"charm.land/ssh"
	gossh "golang.org/x/crypto/ssh"
)

const (
	version = "peerscope"
	// mostChannels allows a few windows over one connection, as with OpenSSH's ControlMaster.
	mostChannels = 10
	// greetingTime is shorter than Limits.Handshake, as no person has to answer anything yet.
	greetingTime = 10 * time.Second
)

// A connection closes itself after a while without a screen.
type connection struct {
	net.Conn
	timeout  time.Duration
	channels chan struct{}
	greeted  atomic.Bool

	mu      sync.Mutex
	screens int
	closer  *time.Timer
}

type connectionKey struct{}

// connect returns nil for a connection that there is no room for.
func (s *Server) connect(connected context.Context, ctx ssh.Context, conn net.Conn) net.Conn {
	release, err := s.quotas.connections.take(conn.RemoteAddr())
	if err != nil {
		s.config.Log.Info("refused", "from", conn.RemoteAddr(), "cause", err)
		sendDisconnect(conn, "SSH-2.0-"+version+"\r\n", err.Error())
		return nil
	}
	l := &connection{Conn: conn, timeout: s.config.Limits.Handshake, channels: make(chan struct{}, mostChannels)}
	l.closer = time.AfterFunc(min(l.timeout, greetingTime), l.expire)
	forget := context.AfterFunc(connected, l.drop)
	context.AfterFunc(ctx, func() {
		forget()
		l.closer.Stop()
		release()
	})
	ctx.SetValue(connectionKey{}, l)
	return l
}

// sendDisconnect gives a reason before any key exchange, as RFC 4253 allows. OpenSSH prints it.
func sendDisconnect(conn net.Conn, greeting, reason string) {
	const disconnect, byApplication, block = 1, 11, 8
	payload := gossh.Marshal(struct {
		Kind           uint8
		Code           uint32
		Text, Language string
	}{disconnect, byApplication, reason, ""})
	padding := 2*block - (5+len(payload))%block
	packet := append(append([]byte{byte(padding)}, payload...), make([]byte, padding)...)
	_ = conn.SetDeadline(time.Now().Add(100 * time.Millisecond))
	fmt.Fprintf(conn, "%s%s", greeting, gossh.Marshal(struct{ Packet []byte }{packet}))
	// To close with the client's greeting unread would reset the connection, and lose the reason.
	_, _ = io.CopyN(io.Discard, conn, 16<<10)
}

// Read implements net.Conn.
func (l *connection) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	if n > 0 && !l.greeted.Swap(true) {
		l.closer.Reset(l.timeout)
	}
	return n, err
}

func (l *connection) expire() {
	if !l.greeted.Load() {
		sendDisconnect(l.Conn, "", "Sorry, no SSH greeting came in time. Please connect with ssh.")
	}
	l.drop()
}

func (l *connection) drop() { _ = l.Close() }

// keepOpen keeps the connection open until release is called.
func (l *connection) keepOpen() (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.screens++
	l.closer.Stop()
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.screens--; l.screens == 0 {
			l.closer.Reset(l.timeout)
		}
	}
}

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
	l := ctx.Value(connectionKey{}).(*connection)
	select {
	case l.channels <- struct{}{}:
		defer func() { <-l.channels }()
	default:
		_ = channel.Reject(gossh.ResourceShortage, fmt.Sprintf("Sorry, one connection may have at most %d windows.", mostChannels))
		return
	}
	w := &window{NewChannel: channel, connection: l, resizes: make(chan ssh.Window, 1)}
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
			if count++; count <= mostRequests && len(request.Payload) <= mostBytes {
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
	drain(w.resizes)
	w.resizes <- ssh.Window{Width: int(size.Columns), Height: int(size.Rows)}
	return true
}
