// Package cli holds peerscope's commands. A program of your own that calls
// Main gets all of them.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"peerscope/internal/parallel"
	"peerscope/internal/version"
)

const (
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// commands holds a constructor for each command. A command's file adds its own
// with register.
var commands []func() *cobra.Command

func register(command func() *cobra.Command) { commands = append(commands, command) }

// failure is an error that is not the input's fault.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks err, unless it is nil, as a violation, a failed run or an
// infeasible plan. Any other error that a command returns is bad input.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Main runs the command line and exits. Protocols of your own join the built-in
// ones, and the bare command opens the first one's preset.
func Main(own ...Protocol) {
	if err := install(own); err != nil {
		os.Exit(report(os.Stderr, err))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	root := rootCommand()
	// The UI and the server have a terminal to restore and work to save.
	if cmd, _, _ := root.Find(os.Args[1:]); cmd != root && cmd.Name() != "serve" && cmd.Name() != "learn" {
		context.AfterFunc(ctx, exitSoon)
	}
	err := parallel.Protect(func() error { return root.ExecuteContext(ctx) })
	os.Exit(report(os.Stderr, err))
}

// exitSoon ends work that ignores an interruption, such as a wait on a pipe or
// a protocol's endless loop. Files are written atomically, so none is left in part.
func exitSoon() {
	time.Sleep(500 * time.Millisecond)
	os.Exit(report(os.Stderr, context.Canceled))
}

// machineFaults are errors that no other input would have avoided.
var machineFaults = []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG, syscall.EIO, syscall.EMFILE, syscall.ENOMEM}

// report prints a command's error and returns its exit code.
func report(w io.Writer, err error) int {
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(w, "peerscope: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(printable{w}, "peerscope:", strings.TrimSpace(err.Error()))
	if p, ok := errors.AsType[*parallel.Panic](err); ok {
		fmt.Fprintf(w, "\n%s", p.Stack)
		return exitFailed
	}
	if _, ok := errors.AsType[failure](err); ok || slices.ContainsFunc(machineFaults, func(fault error) bool { return errors.Is(err, fault) }) {
		return exitFailed
	}
	return exitBadInput
}

func rootCommand() *cobra.Command {
	root := watchCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = version.String(), true, true
	root.SetVersionTemplate("peerscope {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if cmd == root {
			err = cmp.Or(commandOrScenario(root, root.Flags().Args()), err)
		}
		return fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
	})
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.SetErr(printable{os.Stderr})
	useDecimals(root)
	return root
}
