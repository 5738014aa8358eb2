package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"peerscope/colba/alloc"
	"peerscope/colba/plan"
	"peerscope/colba/traces"
	"peerscope/internal/tomlfile"
	"peerscope/presets"
)

func (f *planFlags) importTraces(cmd *cobra.Command, paths []string) error {
	instances, err := parseInstances(f.instances)
	if err != nil {
		return err
	}
	var m *traces.Measurement
	err = untilInterrupted(cmd.Context(), func() error {
		spans, err := traces.Load(cmd.Context(), paths)
		if err == nil {
			m, err = traces.Measure(spans, traces.Given{Sampling: f.Sampling, Instances: instances})
		}
		return err
	})
	if err != nil {
		return err
	}
	text := m.Text()
	if err := loadsAsPlan(text); err != nil {
		return fmt.Errorf("the traces describe more than a plan file can hold: %w", err)
	}
	for _, note := range m.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "peerscope:", note)
	}
	warnUnconfirmed(cmd, &m.System)
	_, err = fmt.Fprint(cmd.OutOrStdout(), text)
	return failed(err)
}

func parseInstances(pairs []string) (map[string]int, error) {
	instances := map[string]int{}
	for _, pair := range pairs {
		at, count := strings.LastIndexByte(pair, '='), 0
		err := tomlfile.Field("", &count).Assign(pair[at+1:])
		if at < 1 || err != nil || count < 1 || count > alloc.MaxInstances {
			return nil, fmt.Errorf("--instances needs NAME=N with N from 1 to %d, not %.64q", alloc.MaxInstances, pair)
		}
		instances[pair[:at]] = count
	}
	return instances, nil
}

func loadsAsPlan(text string) error {
	if len(text) > presets.MaxFileBytes {
		return fmt.Errorf("it would be larger than %d MB", presets.MaxFileBytes>>20)
	}
	file, err := tomlfile.Parse("plan", []byte(text))
	if err == nil {
		_, err = plan.Read(file, false)
	}
	return err
}
