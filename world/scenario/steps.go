package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"peerscope/internal/tomlfile"
)

// MaxSteps is the most steps of one lesson.
const MaxSteps = 500

const mostMessages = 200

// A Step is one page of a lesson. The fields are in the order in which they act.
type Step struct {
	Title    string        `key:"title" help:"A heading, which stays until the next."`
	Restart  any           `key:"restart" help:"A table of settings, which may be empty. The run starts again, as the file's with these changed."`
	Skip     int           `key:"skip" range:"0..1000000" help:"Cycles that pass at once."`
	Events   []Event       `key:"events" help:"Events that happen now. They have no at."`
	Screen   string        `key:"screen" help:"The screen to show, by name. Naming one clears the select and zoom of earlier steps."`
	Select   any           `key:"select" help:"A table of what to select there. It adds to that of the step before."`
	Zoom     string        `key:"zoom" help:"Part of the title of a pane, which then fills the screen."`
	Say      string        `key:"say" help:"The caption. {rto} stands for that metric's present value, and {rto%} for it as a percentage."`
	Run      int           `key:"run" range:"0..1000000" help:"Cycles that run under the caption. Then the run pauses."`
	Speed    float64       `key:"speed" range:"0..1000" help:"Cycles a second, from this step on. At first it is 10. Below 1, messages are seen to travel."`
	Messages int           `key:"messages" range:"0..200" help:"In place of run: how many of the screen's messages to step through, as N does. They add up until a step moves the run or names a screen."`
	Expect   []Expectation `key:"expect" help:"Checks of metrics at the end of the step, each with the key, min, max and text of an expect event."`
	Ask      string        `key:"ask" help:"A question, shown after the caption."`
	Choices  []string      `key:"choices" help:"Two to six answers to choose from."`
	Right    int           `key:"right" range:"0..6" help:"The right one, counting from 1."`
	Answer   string        `key:"answer" help:"What is revealed when the learner has chosen or, without choices, presses enter."`
	Wait     string        `key:"wait" help:"The key that goes on, in place of enter."`
}

// An Expectation bounds a metric at the end of a step.
type Expectation struct {
	Key  string   `key:"key" required:"true"`
	Min  *float64 `key:"min"`
	Max  *float64 `key:"max"`
	Text string   `key:"text"`
}

// Event returns the expect event that checks the same.
func (e Expectation) Event() Event {
	return Event{Do: "expect", Key: e.Key, Min: e.Min, Max: e.Max, Text: e.Text}
}

// A Scene is a step with all that it takes over from those before it, so that it can be shown alone.
type Scene struct {
	Step
	// Variants are the run and its rivals. Scenes of one run share them.
	Variants []*Scenario
	// Changes are the events of this run's steps so far, this one's included.
	Changes []Event
	// It begins after cycle From, and ends with cycle To.
	From, To  int
	Selection map[string]string
	// Quiet is true if the step itself changes neither the world nor the view.
	Quiet bool
}

// Scenes checks the steps, and returns a scene for each.
func (s *Scenario) Scenes() ([]Scene, error) {
	if len(s.Steps) > MaxSteps {
		return nil, Invalid("steps", "there are %d, and the limit is %d", len(s.Steps), MaxSteps)
	}
	var scenes []Scene
	last := Scene{Step: Step{Screen: "overview", Speed: 10}}
	for i, step := range s.Steps {
		scene, err := s.sceneAfter(last, step)
		if err != nil {
			return nil, StepError(i, err)
		}
		scenes, last = append(scenes, scene), scene
	}
	for i := range scenes {
		if i == len(scenes)-1 || scenes[i+1].Restart != nil {
			if err := checkSceneEvents(scenes[:i+1]); err != nil {
				return nil, err
			}
		}
	}
	return scenes, nil
}

// StepError names the step, counting from 0, that an error is about.
func StepError(i int, err error) error {
	return &SettingError{Path: tomlfile.Join("steps", i), Cause: fmt.Errorf("step %d: %w", i+1, err)}
}

func (s *Scenario) sceneAfter(last Scene, step Step) (Scene, error) {
	if err := step.validate(); err != nil {
		return Scene{}, err
	}
	scene := Scene{Step: step, Variants: last.Variants, Changes: last.Changes, From: last.To, Selection: map[string]string{}}
	scene.Quiet = step.Restart == nil && step.Select == nil && step.Skip+step.Run+step.Messages+len(step.Events) == 0 && step.Screen+step.Zoom == ""
	scene.Title, scene.Speed = cmp.Or(step.Title, last.Title), cmp.Or(step.Speed, last.Speed)
	if step.Screen == "" {
		scene.Screen, scene.Zoom = last.Screen, cmp.Or(step.Zoom, last.Zoom)
		maps.Copy(scene.Selection, last.Selection)
	}
	if step.Screen == "" && step.Restart == nil && step.Skip+step.Run+len(step.Events) == 0 {
		scene.Messages += last.Messages
	}
	if scene.Messages > mostMessages {
		return scene, fmt.Errorf("the messages add up to %d, and the limit is %d; skip some cycles", scene.Messages, mostMessages)
	}
	selected, _ := step.Select.(map[string]any)
	for name, value := range selected {
		scene.Selection[strings.ToLower(name)] = fmt.Sprint(value)
	}
	if step.Restart != nil || scene.Variants == nil {
		variants, err := s.restarted(step.Restart)
		if err != nil {
			return scene, fmt.Errorf("restart: %w", err)
		}
		scene.Variants, scene.Changes, scene.From = variants, nil, 0
	}
	scene.From += step.Skip
	scene.To = scene.From + step.Run
	for _, e := range step.Events {
		e.At = scene.From + 1
		scene.Changes = append(scene.Changes, e)
	}
	return scene, nil
}

func (s *Scenario) restarted(changes any) ([]*Scenario, error) {
	own := *s
	own.Steps = nil
	run := own.Clone()
	if table, _ := changes.(map[string]any); len(table) > 0 {
		if err := run.applyChanges(table, &own); err != nil {
			return nil, err
		}
	}
	return run.Variants()
}

// checkSceneEvents tries the events of the run that the last scene belongs to.
func checkSceneEvents(scenes []Scene) error {
	last := scenes[len(scenes)-1]
	trial := *last.Variants[0]
	own := len(trial.Events)
	trial.Events = slices.Concat(trial.Events, last.Changes)
	bad, err := trial.tryEvents(float64(trial.Peers))
	if err == nil {
		return nil
	}
	step := slices.IndexFunc(scenes, func(s Scene) bool { return s.Variants[0] == last.Variants[0] && len(s.Changes) > bad-own })
	return StepError(step, err)
}

var namedKeys = []string{"enter", "space", "tab", "esc", "up", "down", "left", "right", "pgup", "pgdown", "home", "end"}

func (step Step) validate() error {
	if err := cmp.Or(checkTable("restart", step.Restart), checkTable("select", step.Select)); err != nil {
		return err
	}
	for _, e := range step.Expect {
		if err := checkExpect(nil, e.Event()); err != nil {
			return err
		}
	}
	for _, e := range step.Events {
		if e.At != 0 {
			return fmt.Errorf("a step's events happen when it begins, so %s takes no at", e.Do)
		}
		if do := strings.ToLower(strings.TrimSpace(e.Do)); do == "expect" || do == "say" {
			return fmt.Errorf("in a step, %s is a key of its own and no event", do)
		}
	}
	choices, character := len(step.Choices), len(step.Wait) == 1 && step.Wait > " " && step.Wait <= "~"
	switch {
	case strings.TrimSpace(step.Say+step.Ask) == "":
		return errors.New("it needs something to say or to ask")
	case step.Run > 0 && step.Messages > 0:
		return errors.New("a step can run cycles or step through messages, but not both")
	case step.Ask == "" && (step.Answer != "" || choices > 0):
		return errors.New("an answer or choices need a question in ask")
	case step.Ask != "" && step.Answer == "" && choices == 0:
		return errors.New("a question needs an answer, or choices")
	case choices == 1 || choices > 6:
		return fmt.Errorf("there must be 2 to 6 choices, not %d", choices)
	case step.Right > choices || choices > 0 && step.Right == 0:
		return fmt.Errorf("right must be the number of one of the %d choices, counting from 1", choices)
	case step.Wait != "" && !character && !slices.Contains(namedKeys, step.Wait):
		return fmt.Errorf("wait must be one character, or one of %s", strings.Join(namedKeys, ", "))
	}
	return nil
}

func checkTable(name string, value any) error {
	if _, isTable := value.(map[string]any); value != nil && !isTable {
		return fmt.Errorf("%s must be a table, such as {name = value}, not %s", name, tomlfile.Show(value))
	}
	return nil
}

func (s *Scenario) stepsSetting() Setting { return tomlfile.Field("steps", &s.Steps) }
