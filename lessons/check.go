package lessons

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"peerscope/lab"
	"peerscope/world"
	"peerscope/world/scenario"
)

// A Verdict is what came of one expectation.
type Verdict struct {
	scenario.Expectation
	Step, Cycle int // Step counts from 1
	Value       float64
	Met         bool
}

// Judge checks an expectation against a cycle's metrics.
func Judge(e scenario.Expectation, row world.Row) Verdict {
	value, known := row.Get(e.Key)
	if !known {
		value = world.Missing
	}
	return Verdict{Expectation: e, Cycle: row.Cycle, Value: value, Met: known && e.Event().Allows(value)}
}

// Play takes a lesson through its steps, and returns the last world with the verdicts.
// It calls inspect at the end of each step. A run with violations gets a missed
// verdict of its own, unless one of its steps expects them.
func Play(ctx context.Context, s *world.Scenario, inspect func(scenario.Scene, *world.World) error) (*world.World, []Verdict, error) {
	scenes, err := s.Scenes()
	if err != nil {
		return nil, nil, err
	}
	var w *world.World
	var verdicts []Verdict
	expectsViolations := false
	for i, scene := range scenes {
		if i == 0 || scene.Restart != nil {
			w, err = world.NewContext(ctx, scene.Variants[0])
			expectsViolations = false
		}
		if err == nil {
			err = playScene(ctx, w, scene)
		}
		if err == nil {
			err = inspect(scene, w)
		}
		if err != nil {
			return nil, nil, scenario.StepError(i, err)
		}
		expectations := scene.Expect
		expectsViolations = expectsViolations || slices.ContainsFunc(expectations, demandsViolation)
		endsRun := i == len(scenes)-1 || scenes[i+1].Restart != nil
		if first, _ := w.Violations(); len(first) > 0 && !expectsViolations && endsRun {
			expectations = append(slices.Clone(expectations), scenario.Expectation{Key: "violations", Max: new(0.0), Text: "the first at " + first[0].String()})
		}
		for _, e := range expectations {
			verdict := Judge(e, w.Last())
			verdict.Step = i + 1
			verdicts = append(verdicts, verdict)
		}
	}
	return w, verdicts, nil
}

func demandsViolation(e scenario.Expectation) bool {
	return e.Key == "violations" && e.Min != nil && *e.Min > 0
}

func playScene(ctx context.Context, w *world.World, scene scenario.Scene) error {
	if err := CheckMetrics(scene.Step, w.Metrics()); err != nil {
		return err
	}
	if err := lab.Advance(ctx, w, scene.From, nil); err != nil {
		return err
	}
	for _, e := range scene.Events {
		if err := w.Do(e); err != nil {
			return err
		}
	}
	return lab.Advance(ctx, w, scene.To, nil)
}

var placeholder = regexp.MustCompile(`\{([a-z][a-z0-9_]*)(%?)\}`)

// Fill replaces each {metric} and {metric%} in a text.
func Fill(text string, value func(metric string, percent bool) string) string {
	return placeholder.ReplaceAllStringFunc(text, func(found string) string {
		return value(strings.Trim(found, "{%}"), strings.HasSuffix(found, "%}"))
	})
}

// CheckMetrics refuses a step that names a metric which its world lacks.
func CheckMetrics(step scenario.Step, metrics []world.Metric) error {
	var named []string
	for _, e := range step.Expect {
		named = append(named, e.Key)
	}
	for _, found := range placeholder.FindAllStringSubmatch(fmt.Sprintln(step.Say, step.Ask, step.Answer), -1) {
		named = append(named, found[1])
	}
	return lab.CheckMetrics(named, lab.MetricNames(metrics))
}
