package cli

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"peerscope/colba/alloc"
	"peerscope/internal/tomlfile"
)

// secondsPer gives the units of times and rates in a plan file.
var secondsPer = map[string]float64{
	"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3,
	"s": 1, "sec": 1, "second": 1, "seconds": 1, "m": 60, "min": 60, "minute": 60, "minutes": 60,
	"h": 3600, "hour": 3600, "hours": 3600, "d": 86400, "day": 86400, "days": 86400,
}

// planReader keeps its first error, after which its results mean nothing.
type planReader struct {
	file *tomlfile.File
	err  error
}

// planTable is one table of a plan file, and its place there.
type planTable struct {
	path, label string
	values      map[string]any
}

// parsePlan reads a plan file into a valid problem, with times in seconds.
func parsePlan(name string, data []byte) (*alloc.Problem, error) {
	file, err := tomlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	r, root, p := &planReader{file: file}, planTable{values: file.Root}, &alloc.Problem{}
	r.allow(root, "services", "chains", "name", "about")
	services, chains := map[string]int{}, map[string]int{}
	for t := range r.tables(root, "services", "service") {
		r.allow(t, "name", "instances")
		p.Services = append(p.Services, alloc.Service{Name: r.declare(&t, "service", services), Instances: r.count(t, "instances")})
	}
	for t := range r.tables(root, "chains", "chain") {
		r.allow(t, "name", "arrival_rate", "worst_response", "steps")
		c := alloc.Chain{Name: r.declare(&t, "chain", chains)}
		c.Rate, c.Bound = r.rate(t, "arrival_rate"), r.seconds(t, "worst_response")
		for step := range r.tables(t, "steps", "step") {
			r.allow(step, "service", "service_time")
			c.Steps = append(c.Steps, alloc.Step{Service: r.service(step, p, services), Time: r.seconds(step, "service_time")})
		}
		p.Chains = append(p.Chains, c)
	}
	if r.err != nil {
		return nil, r.err
	}
	if invalid, ok := errors.AsType[*alloc.InvalidError](p.Validate()); ok {
		return nil, file.Errorf(invalid.Path, "%w", invalid)
	}
	return p, nil
}

func (r *planReader) fail(t planTable, key, format string, args ...any) {
	if r.err == nil {
		r.err = r.file.Errorf(tomlfile.Join(t.path, key), "%s%s", t.label, fmt.Sprintf(format, args...))
	}
}

func (r *planReader) allow(t planTable, keys ...string) {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		if r.err == nil && !slices.Contains(keys, key) {
			r.fail(t, key, "%v", tomlfile.Unknown("key", key, keys))
		}
	}
}

func (r *planReader) value(t planTable, key string) any {
	if t.values[key] == nil {
		r.fail(t, key, "%s is missing", key)
	}
	return t.values[key]
}

// tables yields the tables of a list, until there is an error.
func (r *planReader) tables(t planTable, key, kind string) iter.Seq[planTable] {
	return func(yield func(planTable) bool) {
		list, ok := r.value(t, key).([]any)
		for i := 0; ok && i < len(list) && r.err == nil; i++ {
			item := planTable{path: tomlfile.Join(tomlfile.Join(t.path, key), i), label: fmt.Sprintf("%s%s %d: ", t.label, kind, i+1)}
			if item.values, ok = list[i].(map[string]any); ok && !yield(item) {
				return
			}
		}
		if !ok {
			r.fail(t, key, "%s must be a list of tables, as in %[1]s = [{ ... }, { ... }]", key)
		}
	}
}

func (r *planReader) name(t planTable, key string) string {
	name, _ := r.value(t, key).(string)
	if name = strings.TrimSpace(name); name == "" {
		r.fail(t, key, "%s must be text in quotes, and not empty", key)
	}
	return name
}

// declare reads a table's name, numbers it in known, and labels the table with it.
func (r *planReader) declare(t *planTable, kind string, known map[string]int) string {
	name := r.name(*t, "name")
	if earlier, taken := known[strings.ToLower(name)]; taken {
		r.fail(*t, "name", "%q is already the name of %s %d", name, kind, earlier+1)
	}
	known[strings.ToLower(name)] = len(known)
	t.label = fmt.Sprintf("%s %q: ", kind, name)
	return name
}

func (r *planReader) service(step planTable, p *alloc.Problem, known map[string]int) int {
	name := r.name(step, "service")
	index, ok := known[strings.ToLower(name)]
	if !ok && r.err == nil {
		var names []string
		for _, s := range p.Services {
			names = append(names, s.Name)
		}
		r.fail(step, "service", "%v", tomlfile.Unknown("service", name, names))
	}
	return index
}

// quantity splits a value into its number, which is NaN if there is none, and its unit.
func (r *planReader) quantity(t planTable, key string) (number float64, unit string) {
	text := strings.ToLower(strings.TrimSpace(fmt.Sprint(r.value(t, key))))
	end := strings.LastIndexAny(text, "0123456789") + 1
	number, err := strconv.ParseFloat(text[:end], 64)
	if err != nil {
		number = math.NaN()
	}
	return number, strings.ReplaceAll(text[end:], " ", "")
}

func (r *planReader) refuse(t planTable, key, wanted string) {
	r.fail(t, key, "%s must be %s, not %.40q", key, wanted, fmt.Sprint(t.values[key]))
}

func (r *planReader) count(t planTable, key string) int {
	number, unit := r.quantity(t, key)
	if unit != "" || number != math.Trunc(number) || number < 0 || number > alloc.MaxInstances {
		r.refuse(t, key, fmt.Sprint("a whole number from 0 to ", alloc.MaxInstances))
	}
	return int(number)
}

func (r *planReader) seconds(t planTable, key string) float64 {
	number, unit := r.quantity(t, key)
	scale, known := secondsPer[unit]
	switch {
	case math.IsNaN(number) || (unit != "" && !known):
		r.refuse(t, key, `seconds, such as 0.02, or a time with its unit, such as "20ms"`)
	case unit == "":
		return number
	case scale < 1:
		return number / math.Round(1/scale) // "9ms" must be the same float as 0.009
	}
	return number * scale
}

func (r *planReader) rate(t planTable, key string) float64 {
	number, unit := r.quantity(t, key)
	if unit == "" || unit == "rps" {
		unit = "/s"
	}
	period, isRate := strings.CutPrefix(strings.TrimPrefix(unit, "req"), "/")
	if math.IsNaN(number) || !isRate || secondsPer[period] == 0 {
		r.refuse(t, key, `requests per second, such as 30, or a rate with its unit, such as "1800/min"`)
	}
	return number / secondsPer[period]
}
