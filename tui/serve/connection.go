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
	c := &connection{Conn: conn, timeout: s.config.Limits.Handshake, channels: make(chan struct{}, mostChannels)}
	c.closer = time.AfterFunc(min(c.timeout, greetingTime), c.expire)
	forget := context.AfterFunc(connected, c.drop)
	context.AfterFunc(ctx, func() {
		forget()
		c.closer.Stop()
		release()
	})
	ctx.SetValue(connectionKey{}, c)
	return c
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
func (c *connection) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && !c.greeted.Swap(true) {
		c.closer.Reset(c.timeout)
	}
	return n, err
}

func (c *connection) expire() {
	if !c.greeted.Load() {
		sendDisconnect(c.Conn, "", "Sorry, no SSH greeting came in time. Please connect with ssh.")
	}
	c.drop()
}

func (c *connection) drop() { _ = c.Close() }

// keepOpen keeps the connection open until release is called.
func (c *connection) keepOpen() (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.screens++
	c.closer.Stop()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.screens--
		if c.screens == 0 {
			c.closer.Reset(c.timeout)
		}
	}
}
