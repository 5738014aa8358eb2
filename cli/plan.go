package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/colba/alloc"
	"peerscope/colba/plan"
	"peerscope/internal/parallel"
	"peerscope/internal/table"
	"peerscope/internal/tomlfile"
	"peerscope/presets"
)

func init() { register(planCommand) }

// planFlags are read as settings are, so "20%" is a number and 010 is ten.
type planFlags struct {
	Effort   float64 `key:"--effort" range:"0..10000"`
	Surge    float64 `key:"--surge" range:"1..100"`
	Headroom float64 `key:"--headroom" range:"0..9"`
	Sampling float64 `key:"--sampling" range:"0.000000001..1"`
	Seed     int     `key:"--seed" range:"0..9223372036854775807"`

	out              output
	policy           *choice
	size, fromTraces bool
	instances        []string
}

func planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Advise on queues and instances for your own services",
		Long: `Compare three ways to queue your services' requests, and recommend the simplest
that meets every bound: a shared queue for each service, shared queues with
priorities, or COLBA's partition of the instances among the chains.

FILE is TOML. Times are seconds or carry a unit; rates are per second.

  services = [{ name = "web", instances = 6 }, { name = "db", instances = 9 }]

  [[chains]]
  name = "checkout"
  arrival_rate = 120
  worst_response = "250ms"
  percentile = 95
  steps = [{ service = "web", service_time = "20ms" }, { service = "db", service_time = 0.045 }]

--from-traces prints such a file, measured from Jaeger, Zipkin or OTLP JSON.`,
		Example: `  peerscope plan examples/shop.plan.toml
  peerscope plan services.toml --size --headroom 30%
  peerscope plan services.toml --format rabbitmq > definitions.json
  peerscope plan --from-traces traces/ --sampling 1% > services.toml`,
	}
	f, flags := &planFlags{}, cmd.Flags()
	f.out = output{cmd, choiceFlag(cmd, "format", "how to print the result", "table", "csv", "json", "rabbitmq")}
	f.policy = choiceFlag(cmd, "policy", "the policy to plan for; colba alone is the slides' model, with random dispatch", "best", "shared", "priority", "colba")
	flags.BoolVar(&f.size, "size", false, "find how many instances are needed")
	flags.String("headroom", "20%", "with --size, the `SHARE` by which all traffic may grow")
	flags.String("surge", "2", "the `FACTOR` by which each chain in turn surges")
	flags.String("effort", "1", "search and simulate `N` times as long")
	flags.String("seed", "1", "the simulation's seed `N`")
	flags.BoolVar(&f.fromTraces, "from-traces", false, "print a plan file, measured from the files and folders given in place of FILE")
	flags.String("sampling", "", "with --from-traces, the `SHARE` of requests that were traced")
	flags.StringSliceVar(&f.instances, "instances", nil, "with --from-traces, services' instances as `NAME=N,...`")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if f.fromTraces {
			return arguments(1, len(args))(cmd, args)
		}
		return arguments(1, 1)(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := cmp.Or(f.readNumbers(cmd), f.refuseIdle(cmd)); err != nil {
			return err
		}
		if f.fromTraces {
			return f.importTraces(cmd, args)
		}
		return f.planFile(args[0])
	}
	return cmd
}

func (f *planFlags) forBroker() bool { return f.out.format.value == "rabbitmq" }

// reportsInFull is whether the format has room for surges and a remedy.
func (f *planFlags) reportsInFull() bool { return !f.forBroker() && f.out.format.value != "csv" }

func (f *planFlags) slidesModel() bool { return f.policy.value == "colba" && !f.size && !f.forBroker() }

// readNumbers fills in the fields that have keys.
func (f *planFlags) readNumbers(cmd *cobra.Command) error {
	for _, s := range tomlfile.Settings("", f) {
		flag := cmd.Flags().Lookup(strings.TrimPrefix(s.Key, "--"))
		if flag.Value.String() == "" && !flag.Changed {
			continue
		}
		if err := s.Assign(flag.Value.String()); err != nil {
			return err
		}
	}
	if f.Effort == 0 {
		return errors.New("--effort must be above 0")
	}
	return nil
}

// refuseIdle refuses a flag that would have no effect.
func (f *planFlags) refuseIdle(cmd *cobra.Command) error {
	for _, rule := range []struct {
		applies       bool
		flags, reason string
	}{
		{f.fromTraces, "format policy size headroom surge effort seed", "is for planning, not for --from-traces"},
		{!f.fromTraces, "sampling instances", "needs --from-traces"},
		{!f.size, "headroom", "needs --size"},
		{f.size || f.forBroker(), "surge", "has no effect with --size or --format rabbitmq"},
		{f.slidesModel(), "surge seed", "has no effect on the slides' model, which is not simulated; leave out --policy"},
		{f.out.format.value == "csv", "surge", "has no effect with --format csv, which lists no surges; use --format json"},
	} {
		for name := range strings.FieldsSeq(rule.flags) {
			if rule.applies && cmd.Flags().Changed(name) {
				return fmt.Errorf("--%s %s", name, rule.reason)
			}
		}
	}
	return nil
}

func (f *planFlags) planFile(path string) error {
	data, err := presets.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := tomlfile.Parse(path, data)
	if err != nil {
		return err
	}
	system, err := plan.Read(file, f.size)
	if err != nil {
		return err
	}
	if !f.slidesModel() {
		return f.advise(system)
	}
	problem, err := system.Problem()
	if invalid, ok := errors.AsType[*alloc.InvalidError](err); ok {
		return file.Errorf(invalid.Path, "%w\nWithout --policy, COLBA's partition is judged for any file", invalid)
	}
	warnUnconfirmed(f.out.cmd, system)
	return runSlidesPlan(f.out, problem, f.Effort)
}

func warnUnconfirmed(cmd *cobra.Command, s *plan.System) {
	for _, sentence := range s.Unconfirmed {
		fmt.Fprintln(cmd.ErrOrStderr(), "peerscope: unconfirmed:", table.Printable(sentence))
	}
}

// untilInterrupted returns at once on Ctrl-C, and leaves the work to end with the process.
func untilInterrupted(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- parallel.Protect(work) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
