package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"charm.land/ssh"
	"charm.land/wish/v2"
	gossh "golang.org/x/crypto/ssh"

	"peerscope/internal/parallel"
	"peerscope/tui"
	"peerscope/tui/fair"
	"peerscope/tui/live"
	"peerscope/world"
)

// PresenterUser is the user name under which only presenters' keys are accepted.
// A client with several keys thereby goes on to the right one.
const PresenterUser = "presenter"

// goodbyeTime is how long a client gets to take the last bytes, which restore its terminal.
const goodbyeTime = 2 * time.Second

// cores is how many simulations and frames may run at once.
var cores = runtime.GOMAXPROCS(0)

// spareThreads read the network and answer keys while all the cores are taken. Without
// them, Go would notice a key only every 10 ms.
const spareThreads = 2

// A Server is listening, and lets visitors in once Serve is called.
type Server struct {
	config                 Config
	lesson                 *tui.Lesson // if the scenario is one
	listener               net.Listener
	hostKey                gossh.Signer
	authorized, presenters *keyList

	quotas           quotas
	memory           *live.Memory
	cores            *fair.Cores
	class            *live.Session   // nil if each visitor has a private world
	lastPresenterKey atomic.Int64    // when a presenter last pressed a key, in Unix nanoseconds
	serving          context.Context // ends when the visitors must leave
}

// Listen checks the configuration, and only then opens the port.
func Listen(config Config) (*Server, error) {
	address, err := config.address()
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, quotas: newQuotas(config.Limits), cores: fair.New(cores), memory: newMemory(config)}
	s.lesson, err = tui.NewLesson(config.Scenario)
	if err != nil {
		return nil, err
	}
	s.config.Paused = config.Paused || s.lesson != nil
	if err := s.checkScenario(); err != nil {
		return nil, err
	}
	s.authorized, err = openKeyList(config.AuthorizedKeys, config.Log)
	if err != nil {
		return nil, fmt.Errorf("--authorized-keys: %w", err)
	}
	s.presenters, err = openKeyList(config.Presenters, config.Log)
	if err != nil {
		return nil, fmt.Errorf("--presenters: %w", err)
	}
	s.hostKey, err = loadHostKey(config.HostKey)
	if err != nil {
		return nil, fmt.Errorf("--host-key: %w", err)
	}
	network := "tcp"
	if address.IP.To4() != nil {
		network = "tcp4" // or 0.0.0.0 would open IPv6 too
	}
	s.listener, err = net.ListenTCP(network, address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return s, nil
}

// checkScenario tells the host now what would otherwise fail for every visitor.
func (s *Server) checkScenario() error {
	if peers, most := s.config.Scenario.Peers, s.config.Limits.Peers; s.config.Presenters == "" && peers > most {
		return fmt.Errorf("each visitor would get %d peers, and --max-peers is %d; raise it, or share one world with --classroom", peers, most)
	}
	if _, err := world.New(s.config.Scenario); err != nil {
		return err
	}
	if err := s.roomForOne(); err != nil {
		return fmt.Errorf("no visitor could come in: %w; raise --max-memory or --max-peers", err)
	}
	return nil
}

func (s *Server) roomForOne() error {
	screen := s.memory.Open()
	defer screen.Close()
	if err := screen.Reserve(screenBytes); err != nil || s.config.Presenters != "" {
		return err
	}
	session, err := live.Start(s.config.Scenario, s.privateWorld())
	if err == nil {
		session.Close()
		<-session.Done()
	}
	return err
}

// Unsaved returns the class's runs that were changed. It is for after Serve.
func (s *Server) Unsaved() []*world.Scenario {
	if s.class == nil {
		return nil
	}
	runs, _ := s.class.Unsaved()
	return runs
}

// Address returns where the server listens.
func (s *Server) Address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// HostKey returns the key by which clients know the server.
func (s *Server) HostKey() gossh.PublicKey { return s.hostKey.PublicKey() }

// Serve runs until ctx ends, then restores the visitors' terminals and closes their connections.
func (s *Server) Serve(ctx context.Context) (err error) {
	defer s.listener.Close()
	defer parallel.Occupy()() // a world takes its turns on one core
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores + spareThreads))
	if s.presenters != nil {
		options := live.Options{Paused: s.config.Paused, Memory: s.memory, Exempt: true, Admit: refuseFiles}
		s.class, err = live.Start(s.config.Scenario, options)
		if err != nil {
			return err
		}
		defer s.class.Close()
	}
	connected, disconnect := context.WithCancel(context.Background())
	defer disconnect()
	go s.memory.Guard(connected)
	server, err := wish.NewServer(s.useHostKey, s.authenticate, s.restrict(connected))
	if err != nil {
		return err
	}
	open, dismiss := context.WithCancelCause(ctx)
	s.serving = open
	go func() { dismiss(server.Serve(s.listener)) }()
	<-open.Done()

	goodbye, cancel := context.WithTimeout(context.Background(), goodbyeTime)
	defer cancel()
	_ = server.Shutdown(goodbye) // whoever is left is disconnected
	if ctx.Err() != nil {
		return nil
	}
	return context.Cause(open)
}

func (s *Server) useHostKey(server *ssh.Server) error {
	server.Version = version
	server.AddHostKey(s.hostKey)
	return nil
}

// authenticate asks for a key only if some key matters.
func (s *Server) authenticate(server *ssh.Server) error {
	if s.authorized == nil && s.presenters == nil {
		return nil
	}
	reserved := func(ctx ssh.Context) bool { return s.presenters != nil && ctx.User() == PresenterUser }
	server.PublicKeyHandler = func(ctx ssh.Context, key ssh.PublicKey) bool {
		return s.presenters.has(key) || !reserved(ctx) && (s.authorized == nil || s.authorized.has(key))
	}
	if s.authorized == nil {
		// A viewer without any key comes in this way, and is asked nothing.
		server.KeyboardInteractiveHandler = func(ctx ssh.Context, _ gossh.KeyboardInteractiveChallenge) bool { return !reserved(ctx) }
	}
	server.ServerConfigCallback = func(ssh.Context) *gossh.ServerConfig {
		return &gossh.ServerConfig{MaxAuthTries: 20} // an agent may hold more keys than the usual six tries
	}
	server.ConnectionFailedCallback = func(conn net.Conn, err error) {
		if _, denied := errors.AsType[*gossh.ServerAuthError](err); denied {
			s.config.Log.Info("refused", "from", conn.RemoteAddr(), "cause", "no accepted key")
		}
	}
	return nil
}

// restrict leaves one kind of channel, and no global request or subsystem.
func (s *Server) restrict(connected context.Context) ssh.Option {
	return func(server *ssh.Server) error {
		server.ConnCallback = func(ctx ssh.Context, conn net.Conn) net.Conn { return s.connect(connected, ctx, conn) }
		server.ChannelHandlers = map[string]ssh.ChannelHandler{"session": s.openChannel}
		server.RequestHandlers = map[string]ssh.RequestHandler{}
		server.SubsystemHandlers = map[string]ssh.SubsystemHandler{}
		return nil
	}
}
