package cli

import (
	"errors"
	"fmt"
	"os/signal"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"peerscope/internal/userfile"
)

// arguments accepts from least to most arguments, and otherwise shows the usage.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing\nUsage: %s", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q\nUsage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// required makes flags compulsory.
func required(cmd *cobra.Command, flags ...string) {
	for _, name := range flags {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c *choice) Set(value string) error {
	value = strings.ToLower(value)
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	c.value = value
	return nil
}

// choiceFlag adds a flag whose default is the first of the allowed words.
func choiceFlag(cmd *cobra.Command, name, help string, allowed ...string) *choice {
	c := &choice{allowed[0], allowed}
	cmd.Flags().Var(c, name, help)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
	return c
}

// coresFlag adds --cores, and returns a function that applies it.
func coresFlag(cmd *cobra.Command, help string) (apply func()) {
	cores := cmd.Flags().Uint("cores", 0, help)
	return func() {
		if *cores > 0 {
			runtime.GOMAXPROCS(int(min(*cores, uint(runtime.NumCPU()))))
		}
	}
}

// decimal is a whole-number flag that reads 010 as ten. pflag reads it as eight.
type decimal struct{ pflag.Value }

func (d decimal) Set(text string) error {
	number, err := strconv.ParseInt(strings.ReplaceAll(strings.TrimSpace(text), "_", ""), 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		return errors.New("must be a whole number")
	}
	if err != nil || d.Value.Set(strconv.FormatInt(number, 10)) != nil {
		return errors.New("is out of range")
	}
	return nil
}

// useDecimals applies decimal to every flag of a command and those below it.
func useDecimals(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if kind := strings.TrimRight(flag.Value.Type(), "123468"); kind == "int" || kind == "uint" {
			flag.Value = decimal{flag.Value}
		}
	})
	for _, sub := range cmd.Commands() {
		useDecimals(sub)
	}
}

// folder is a flag that names a folder, perhaps with ~ for the home folder.
type folder struct{ path *string }

func (f folder) String() string { return *f.path }
func (f folder) Type() string   { return "string" }

func (f folder) Set(text string) error {
	if text == "" {
		return errors.New("name a folder")
	}
	*f.path = userfile.Expand(text)
	return nil
}

// outFlag adds --out, for a command that keeps its results in a folder. Such a
// command finishes even if whoever reads its output has gone, as head does.
func outFlag(cmd *cobra.Command, help string) *string {
	dir := new(string)
	cmd.Flags().Var(folder{dir}, "out", help)
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
	cmd.PreRun = func(*cobra.Command, []string) {
		if *dir != "" {
			signal.Ignore(syscall.SIGPIPE)
		}
	}
	return dir
}
