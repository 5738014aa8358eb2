package plan

import (
	"cmp"
	"math"
	"strings"

	"peerscope/colba/alloc"
	"peerscope/colba/sim"
	"peerscope/internal/tomlfile"
)

// Limits of a plan file, beside those of package alloc. The tags below repeat the first three.
const (
	MaxConcurrency = 1_000_000
	MaxVariation   = 10
	MaxRepeat      = 10_000
	// MaxRequestSteps is the most steps that one request can take.
	MaxRequestSteps = 1_000_000
)

// File is a plan file as it is written.
type File struct {
	Name        any            `key:"name"`
	About       any            `key:"about"`
	Unconfirmed []string       `key:"unconfirmed"`
	Services    []ServiceEntry `key:"services" required:"true"`
	Chains      []ChainEntry   `key:"chains" required:"true"`
}

// ServiceEntry is one of a file's services.
type ServiceEntry struct {
	Name        string `key:"name" required:"true"`
	Instances   *int   `key:"instances" range:"0..1000000000"`
	Concurrency *int   `key:"concurrency" range:"1..1000000"`
}

// ChainEntry is one of a file's chains.
type ChainEntry struct {
	Name       string      `key:"name" required:"true"`
	Rate       Rate        `key:"arrival_rate" required:"true"`
	Bound      Seconds     `key:"worst_response" required:"true"`
	Percentile Percentile  `key:"percentile"`
	Variation  float64     `key:"variation" range:"0..10"`
	Steps      []StepEntry `key:"steps" required:"true"`
}

// StepEntry is one of a chain's steps.
type StepEntry struct {
	Service      *string      `key:"service"`
	Time         *Seconds     `key:"service_time"`
	Variation    *float64     `key:"variation" range:"0..10"`
	Gap          *Seconds     `key:"gap"`
	GapVariation *float64     `key:"gap_variation" range:"0..10"`
	Probability  *float64     `key:"probability" range:"0..1"`
	Repeat       *float64     `key:"repeat" range:"1..10000"`
	Steps        *[]StepEntry `key:"steps"`
	Parallel     *[]StepEntry `key:"parallel"`
}

// IsFile tells a plan file from a scenario.
func IsFile(file *tomlfile.File) bool {
	return file.Root["services"] != nil || file.Root["chains"] != nil
}

// Read returns the system of a plan file, with its times in seconds. If the
// instances are yet to be sized, services may leave them out.
func Read(file *tomlfile.File, toBeSized bool) (*System, error) {
	var f File
	if err := file.Decode(&f); err != nil {
		return nil, err
	}
	s, err := f.System("", toBeSized)
	return s, file.Place(err)
}

// System checks the entries, which stand under a path, and returns what they describe.
func (f *File) System(path string, toBeSized bool) (*System, error) {
	r := &reader{System: System{Unconfirmed: f.Unconfirmed}, services: map[string]int{}}
	for i, entry := range f.Services {
		key := tomlfile.Join(tomlfile.Join(path, "services"), i)
		if entry.Instances == nil && !toBeSized {
			r.fail(key+".instances", "is missing; give it, or ask for it with `plan --size`")
		}
		r.Services = append(r.Services, Service{r.declare(key, entry.Name, "service", r.services), valueOr(entry.Instances, 0), valueOr(entry.Concurrency, 1)})
	}
	if len(f.Chains) == 0 {
		r.fail(tomlfile.Join(path, "chains"), "there are no chains")
	}
	names := map[string]int{}
	for i, entry := range f.Chains {
		r.Chains = append(r.Chains, r.chain(tomlfile.Join(tomlfile.Join(path, "chains"), i), entry, names))
	}
	if r.err != nil {
		return nil, r.err
	}
	return &r.System, nil
}

func valueOr[T any](given *T, otherwise T) T { return *cmp.Or(given, &otherwise) }

// reader turns entries into a system. It keeps its first error, after which its results mean nothing.
type reader struct {
	System
	services map[string]int
	err      error
}

func (r *reader) fail(key, format string, args ...any) {
	if r.err == nil {
		r.err = tomlfile.Invalid(key, format, args...)
	}
}

// declare numbers a name in known.
func (r *reader) declare(key, name, kind string, known map[string]int) string {
	name = strings.TrimSpace(name)
	if earlier, ok := known[strings.ToLower(name)]; ok {
		r.fail(key+".name", "%.64q is already the name of %s %d", name, kind, earlier+1)
	}
	if name == "" {
		r.fail(key+".name", "must not be empty")
	}
	known[strings.ToLower(name)] = len(known)
	return name
}

func (r *reader) positive(key string, value float64) float64 {
	if !(value > 0) {
		r.fail(key, "must be above 0, not %g", value)
	}
	if value < alloc.MinQuantity || value > alloc.MaxQuantity {
		r.fail(key, "must be from %g to %g, not %g", alloc.MinQuantity, alloc.MaxQuantity, value)
	}
	return value
}

func (r *reader) chain(key string, entry ChainEntry, names map[string]int) Chain {
	chain := Chain{
		Name: r.declare(key, entry.Name, "chain", names),
		Rate: r.positive(key+".arrival_rate", float64(entry.Rate)), Bound: r.positive(key+".worst_response", float64(entry.Bound)),
		Percentile: float64(entry.Percentile), Chain: sim.Chain{Steps: r.steps(key+".steps", entry.Steps), Variation: entry.Variation},
	}
	load := 0.0
	EachStep(chain.Steps, func(step *sim.Step, times float64) { load = max(load, chain.Rate*times*step.Time) })
	switch {
	case mostSteps(chain.Steps) > MaxRequestSteps:
		r.fail(key+".steps", "a request can take more than %d steps", MaxRequestSteps)
	case load == 0:
		r.fail(key+".steps", "no step calls a service")
	case load > alloc.MaxInstances:
		r.fail(key+".steps", "a step would keep %.3g instances busy, and the limit is %d", load, alloc.MaxInstances)
	}
	return chain
}

func mostSteps(steps []sim.Step) (most float64) {
	for _, step := range steps {
		most += math.Ceil(step.Repeat) * (1 + mostSteps(step.Steps))
	}
	return most
}

func (r *reader) steps(key string, entries []StepEntry) (steps []sim.Step) {
	if len(entries) == 0 {
		r.fail(key, "has no steps")
	}
	for i, entry := range entries {
		steps = append(steps, r.step(tomlfile.Join(key, i), entry))
	}
	return steps
}

func (r *reader) step(key string, e StepEntry) sim.Step {
	step := sim.Step{
		Probability: r.positive(key+".probability", valueOr(e.Probability, 1)), Repeat: valueOr(e.Repeat, 1),
		Gap: float64(valueOr(e.Gap, 0)), GapVariation: valueOr(e.GapVariation, 0),
	}
	if step.Gap != 0 {
		r.positive(key+".gap", step.Gap)
	}
	calls := e.Service != nil || e.Time != nil || e.Variation != nil
	switch {
	case e.GapVariation != nil && e.Gap == nil:
		r.fail(key+".gap_variation", "needs a gap")
	case (calls && (e.Steps != nil || e.Parallel != nil)) || (e.Steps != nil && e.Parallel != nil):
		r.fail(key, "a step has a service, or steps, or parallel, but only one of them")
	case e.Steps != nil:
		step.Steps = r.steps(key+".steps", *e.Steps)
	case e.Parallel != nil:
		step.Steps, step.Parallel = r.steps(key+".parallel", *e.Parallel), true
	case !calls && e.Gap != nil: // only a gap
	case e.Service == nil:
		r.fail(key+".service", "is missing")
	case e.Time == nil:
		r.fail(key+".service_time", "is missing")
	default:
		step.Service, step.Variation = r.service(key+".service", *e.Service), valueOr(e.Variation, 1)
		step.Time = r.positive(key+".service_time", float64(*e.Time))
	}
	return step
}

func (r *reader) service(key, name string) int {
	index, ok := r.services[strings.ToLower(strings.TrimSpace(name))]
	if !ok && r.err == nil {
		var names []string
		for _, s := range r.Services {
			names = append(names, s.Name)
		}
		r.fail(key, "%w", tomlfile.Unknown("service", name, names))
	}
	return index
}
