package hunt

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"peerscope/world"
)

// Drawer is a settings struct that says which settings a hunt should vary. Draw
// runs after the world's keys have been drawn, and may draw those again. A run
// whose settings are invalid together is drawn anew.
type Drawer interface {
	Draw(d *Draw)
}

// Draw chooses the settings of one run. Its methods take full keys, leave alone
// those that the user has fixed, and change the settings struct at once.
type Draw struct {
	// Config holds the world's settings so far. Only the methods may change them.
	Config *world.Config
	Rand   *world.Rand

	base, scenario  *world.Scenario
	fixed           []string
	offered, atCalm []world.Event
	delay           int
	// wanted holds the shrinker's wishes. They are granted only within the
	// ranges asked for, so a shrunk run is one that could have been drawn.
	wanted  map[string]any
	choices []choice
}

// choice is a drawn value, with the plainer ones that could take its place.
type choice struct {
	key     string
	value   any
	plainer []any
}

// Fixed reports whether the user has fixed a key.
func (d *Draw) Fixed(key string) bool { return slices.Contains(d.fixed, key) }

// Set gives a key a value. It panics if the key cannot have it.
func (d *Draw) Set(key string, value any) { d.choose(choice{key: key, value: value}) }

// Keep gives a key the value that it has in the hunted scenario, whatever the world has drawn.
func (d *Draw) Keep(key string) {
	d.Set(key, d.given(key).Value())
}

// has reports whether the run starts with a value for a key.
func (d *Draw) has(key string, value any) bool {
	setting, err := d.scenario.Setting(key)
	return err == nil && fmt.Sprint(setting.Value()) == fmt.Sprint(value)
}

func (d *Draw) given(key string) world.Setting {
	setting, err := d.base.Setting(key)
	if err != nil {
		panic(fmt.Sprintf("hunt: a protocol drew a bad setting: %v", err))
	}
	return setting
}

// Any gives a switch, or a key that takes one of some words, any of its values.
func (d *Draw) Any(key string) { d.OneOf(key, d.allValues(key)...) }

// AnyChange returns an event for Offer, which sets such a key to any of its values.
func (d *Draw) AnyChange(key string) world.Event {
	return world.Event{Do: "set", Key: key, Value: pick(d.Rand, d.allValues(key)...)}
}

func (d *Draw) allValues(key string) []any {
	words := d.given(key).Choices
	if len(words) == 0 {
		return []any{false, true}
	}
	values := make([]any, len(words))
	for i, word := range words {
		values[i] = word
	}
	return values
}

func (d *Draw) choose(c choice) {
	if d.Fixed(c.key) {
		return
	}
	if err := d.scenario.Set(c.key, c.value); err != nil {
		panic(fmt.Sprintf("hunt: a protocol drew a bad setting: %v", err))
	}
	d.choices = append(slices.DeleteFunc(d.choices, func(old choice) bool { return old.key == c.key }), c)
}

// OneOf gives a key one of the values. Put the plainest first, and repeat a value to make it likelier.
func (d *Draw) OneOf(key string, values ...any) {
	place := func(value any) int {
		return slices.IndexFunc(values, func(v any) bool { return reflect.DeepEqual(v, value) })
	}
	i := place(values[d.Rand.IntN(len(values))])
	if wanted := place(d.wanted[key]); wanted >= 0 {
		i = wanted
	}
	d.choose(choice{key, values[i], values[:i]})
}

// Int gives a key a whole number from low to high. Each doubling of the distance
// from low is about as likely as the next, so most runs are small and a few are large.
func (d *Draw) Int(key string, low, high int) {
	n := skewed(d.Rand, low, high)
	if wanted, ok := d.wanted[key].(int); ok {
		n = max(low, min(wanted, high))
	}
	c := choice{key: key, value: n}
	for less := low; less < n-1; less += 1 + (less-low)/2 {
		c.plainer = append(c.plainer, less)
	}
	if n > low {
		c.plainer = append(c.plainer, n-1)
	}
	d.choose(c)
}

// Float gives a key a number from low to high, drawn evenly and rounded to two digits.
func (d *Draw) Float(key string, low, high float64) {
	x := between(d.Rand, low, high)
	if wanted, ok := d.wanted[key].(float64); ok {
		x = wanted
	}
	c := choice{key: key, value: max(low, min(x, high))}
	if x > low {
		c.plainer = []any{low}
	}
	d.choose(c)
}

// drawWorld varies what every protocol meets. Faults come as events, so the settings start calm.
func (d *Draw) drawWorld() {
	d.Int("peers", 2, 64)
	d.Int("types", 1, 5)
	d.OneOf("population.capacity", "power", "power", "uniform", "equal")
	d.OneOf("population.max_capacity", 10, 10, 1, 2, 4, 60)
	d.OneOf("load", 0.7, 0.7, 0.1, 0.4, 0.95, 1.5)
	if d.Config.Workload.Arrivals != "none" {
		d.OneOf("workload.arrivals", "burst", "poisson")
		d.OneOf("workload.cost", "unit", "unit", "unit", "exponential", "lognormal")
		d.OneOf("workload.period", 10, 10, 1, 40)
		d.OneOf("workload.hot_share", 0, 0, 0.9)
		d.OneOf("workload.type_skew", 0, 0, 2)
		d.OneOf("workload.on_failure", "resend", "resend", "drop")
	}
	d.OneOf("network.delay", 0, 0, 0, 0.01, 0.1, 0.1, 0.4, 1, 2)
	d.OneOf("network.jitter", 0, 0, 0, 0, 0.02, 0.3, 1)
	d.OneOf("network.spread", 0.5, 0, 1)
	d.Any("churn.model")
	d.OneOf("churn.period", 10, 3)
	d.OneOf("churn.graceful", 0, 0.5, 1)
	d.Any("churn.redraw")
	for _, key := range faultLevels {
		d.Set(key, 0)
	}
}

// Offer names events that may happen among the faults, at cycles that the hunt
// chooses: the protocol's own, or a set of a live key. They count as OwnEvents.
func (d *Draw) Offer(events ...world.Event) { d.offered = append(d.offered, events...) }

// Delay puts off the faults by some cycles, for a protocol that starts from nothing.
func (d *Draw) Delay(cycles int) { d.delay = max(d.delay, cycles) }

// AtCalm names events that happen when the faults end, such as a set that ends an overload.
func (d *Draw) AtCalm(events ...world.Event) { d.atCalm = append(d.atCalm, events...) }

// skewed draws a whole number from low to high, evenly in its logarithm.
func skewed(r *world.Rand, low, high int) int {
	const offset = 2 // or a third of all draws over a short range would be low itself
	span := float64(max(high, low) - low + 1)
	return low + int(offset*math.Pow(1+span/offset, r.Float64())) - offset
}

func between(r *world.Rand, low, high float64) float64 {
	return twoDigits(low + r.Float64()*(high-low))
}

// twoDigits keeps a written scenario easy to read.
func twoDigits(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 2, 64), 64)
	return x
}

func pick[T any](r *world.Rand, values ...T) T { return values[r.IntN(len(values))] }
