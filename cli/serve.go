package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/crypto/ssh"

	"peerscope/internal/table"
	"peerscope/tui"
	"peerscope/tui/serve"
)

func init() { register(serveCommand) }

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [SCENARIO]",
		Short: "Show the terminal UI to SSH clients",
		Long: "Show the terminal UI to any SSH client. Each visitor gets a world of their own or,\n" +
			"with --classroom, watches the one that the presenters drive.\n\n" +
			"Visitors get no shell, command, forwarding or file. An address other than loopback\n" +
			"needs --authorized-keys or --public.",
		Example: `  peerscope serve
  peerscope serve chord --listen :2222 --authorized-keys students.pub
  peerscope serve --listen :2222 --public --classroom --presenters ~/.ssh/id_ed25519.pub`,
		Args: arguments(0, 1),
	}
	scenario, config := addScenarioFlags(cmd), addServeFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if err := completeServeFlags(cmd, config); err != nil {
			return err
		}
		config.Scenario, err = scenario.loadWithRivals(append(args, firstScenario)[0])
		if err != nil {
			return err
		}
		config.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		server, err := serve.Listen(*config)
		if err != nil {
			return err
		}
		announce(cmd.OutOrStdout(), config, server)
		err = server.Serve(cmd.Context())
		return failed(errors.Join(err, tui.SaveUnasked(cmd.ErrOrStderr(), server.Unsaved())))
	}
	return cmd
}

func addServeFlags(cmd *cobra.Command) *serve.Config {
	c, f := &serve.Config{Limits: serve.DefaultLimits()}, cmd.Flags()
	f.StringVar(&c.Listen, "listen", serve.DefaultAddress, "listen on `HOST:PORT`; port 0 picks a free one")
	f.StringVar(&c.HostKey, "host-key", "", "keep the server's key in `FILE`, made if absent (default peerscope/host_key in your configuration folder)")
	f.StringVar(&c.AuthorizedKeys, "authorized-keys", "", "let in only the public keys in `FILE`, and the presenters")
	f.BoolVar(&c.Public, "public", false, "let in anyone who can reach an address other than loopback")
	f.Bool("classroom", false, "show everyone the same world; needs --presenters")
	f.StringVar(&c.Presenters, "presenters", "", "let the public keys in `FILE` drive the classroom's world; implies --classroom")
	f.BoolVar(&c.Paused, "paused", false, "start paused")
	l := &c.Limits
	f.IntVar(&l.Visitors, "max-visitors", l.Visitors, "let in at most `N` visitors at once, besides the presenters")
	f.IntVar(&l.PerAddress, "max-per-address", l.PerAddress, "let in at most `N` visitors from one address, loopback aside")
	f.IntVar(&l.Peers, "max-peers", l.Peers, "allow `N` peers in a visitor's own world")
	f.IntVar(&l.Speed, "max-speed", l.Speed, "allow `N` cycles a second in a visitor's own world")
	f.IntVar(&l.Megabytes, "max-memory", l.Megabytes, "keep the server within `N` MB, by refusing or stopping large worlds")
	f.IntVar(&l.Kilobytes, "max-bandwidth", l.Kilobytes, "send a visitor at most `N` kB a second, by skipping frames")
	f.DurationVar(&l.Idle, "max-idle", l.Idle, "disconnect a visitor after this `TIME` without a key")
	cmd.MarkFlagsMutuallyExclusive("public", "authorized-keys")
	return c
}

// completeServeFlags checks the flags, and fills in the host key's place.
func completeServeFlags(cmd *cobra.Command, c *serve.Config) error {
	for _, name := range []string{"max-visitors", "max-per-address", "max-peers", "max-speed", "max-memory", "max-bandwidth"} {
		if n, _ := cmd.Flags().GetInt(name); n < 1 || n > 1e9 {
			return fmt.Errorf("--%s is %d, and must be from 1 to 1000000000", name, n)
		}
	}
	// An unset shell variable must not open a server that was meant to be closed.
	for _, name := range []string{"authorized-keys", "presenters", "host-key"} {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s needs a file's name", name)
		}
	}
	switch classroom, _ := cmd.Flags().GetBool("classroom"); {
	case c.Limits.Idle < time.Second:
		return errors.New("--max-idle must be at least 1s")
	case classroom && c.Presenters == "":
		return errors.New("someone must drive a classroom: add --presenters with a public key's file, such as ~/.ssh/id_ed25519.pub")
	case c.HostKey != "":
		return nil
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return fmt.Errorf("%w; name a file for the server's key with --host-key", err)
	}
	c.HostKey = filepath.Join(folder, "peerscope", "host_key")
	return nil
}

func announce(w io.Writer, c *serve.Config, server *serve.Server) {
	address, mode, who := server.Address(), "a world for each visitor", "anyone who can reach it"
	host := address.IP.String()
	if address.IP.IsUnspecified() {
		host, _ = os.Hostname()
	}
	if c.Presenters != "" {
		mode = "one world for the class"
	}
	if c.AuthorizedKeys != "" {
		who = "the keys in " + table.Printable(c.AuthorizedKeys)
	} else if address.IP.IsLoopback() {
		who = "anyone on this machine"
	}
	fmt.Fprintf(w, "Serving %s on %s: %s, open to %s.\n\n", table.Printable(c.Scenario.Name), address, mode, who)
	fmt.Fprintf(w, "  Connect   ssh -p %d %s\n", address.Port, host)
	if c.Presenters != "" {
		fmt.Fprintf(w, "  Present   ssh -p %d %s@%s\n", address.Port, serve.PresenterUser, host)
	}
	fmt.Fprintf(w, "  Host key  %s\n\nCtrl-C stops the server.\n", ssh.FingerprintSHA256(server.HostKey()))
}
