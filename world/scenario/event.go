package scenario

import (
	"fmt"
	"math"
	"strings"

	"peerscope/internal/tomlfile"
	"peerscope/world/node"
)

// MaxCycles is the longest run, as the ranges of cycles and at give it.
const MaxCycles = 1_000_000_000

// Event is a change to the world, made just before cycle At.
type Event struct {
	At       int      `key:"at" range:"0..1000000000" help:"The cycle just before which it happens."`
	Do       string   `key:"do" help:"What happens."`
	Fraction float64  `key:"fraction" range:"0..1" help:"The share of peers that it hits."`
	Peer     *int     `key:"peer" range:"0..9999999" help:"One peer's number, in place of a fraction."`
	From     *int     `key:"from" range:"0..9999999" help:"The sender of the message that drop or hold waits for."`
	Key      string   `key:"key" help:"The setting to change, the metric to check, or the thing that the event acts on."`
	Value    any      `key:"value" help:"The new value, or an amount."`
	Min      *float64 `key:"min" help:"The least that expect allows, or the cycles in a row for which expect-recovery wants the recovery to last."`
	Max      *float64 `key:"max" help:"The most that expect allows."`
	Text     string   `key:"text" help:"A caption for the moment at which it happens. In expect, what a miss means."`
}

// Amount returns the value as a number: 0 if there is none, and NaN if it is something else.
func (e Event) Amount() float64 {
	var amount float64
	if e.Value != nil && tomlfile.Field("value", &amount).Assign(e.Value) != nil {
		return math.NaN()
	}
	return amount
}

// Length returns an event's value as a number of cycles, or NaN if it is no duration.
func (e Event) Length(c *Config) float64 {
	var d Duration
	if tomlfile.Field("value", &d).Assign(e.Value) != nil {
		return math.NaN()
	}
	return d.In(c.CycleTime)
}

// Allows reports whether a value is within the bounds of an expect event.
func (e Event) Allows(value float64) bool {
	return (e.Min == nil || value >= *e.Min) && (e.Max == nil || value <= *e.Max)
}

// Bounds says what an expect event allows, such as "at least 0.9".
func (e Event) Bounds() string {
	switch {
	case e.Min == nil && e.Max == nil:
		return ""
	case e.Max == nil:
		return fmt.Sprintf("at least %g", *e.Min)
	case e.Min == nil:
		return fmt.Sprintf("at most %g", *e.Max)
	case *e.Min == *e.Max:
		return fmt.Sprint(*e.Min)
	}
	return fmt.Sprintf("%g to %g", *e.Min, *e.Max)
}

// On returns the event aimed at one peer.
func (e Event) On(p node.Peer) Event {
	e.Peer = new(p.Slot())
	return e
}

// String describes the event in a few words, such as "replace 50%".
func (e Event) String() string {
	words := []string{e.Do}
	if e.Fraction != 0 {
		words = append(words, fmt.Sprintf("%.3g%%", 100*e.Fraction))
	}
	if e.Peer != nil {
		words = append(words, fmt.Sprintf("p%d", *e.Peer))
	}
	if e.Key != "" {
		words = append(words, e.Key)
	}
	if e.Value != nil {
		words = append(words, fmt.Sprint(e.Value))
	}
	if e.Do == "expect-recovery" && e.Min != nil {
		words = append(words, fmt.Sprintf("lasting %g", *e.Min))
	} else if bounds := e.Bounds(); bounds != "" {
		words = append(words, bounds)
	}
	return strings.Join(words, " ")
}

// Protocol returns the name of the protocol that carries out the event, or "" for the world.
func (e Event) Protocol() string {
	_, protocol, _ := findAction(e.Do)
	return protocol
}
