package balancers_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"peerscope/balancers"
	"peerscope/presets"
	"peerscope/world/worldtest"
)

var (
	tune  = flag.String("tune", "", "tune the constants whose key matches this pattern, and rewrite tuned.json")
	round = flag.Int("round", 0, "each round of tuning has seeds of its own")
)

// tunables lists the constants that each scheme reads, the most telling first.
var tunables = map[string]string{
	"slots":           "Keep Window Spare Urgency Staleness Aversion Caution Recall Trust Tick Margin Spill Gather Gap",
	"central":         "Keep Window Spare Urgency Staleness Aversion Caution Recall Tick Margin Gather",
	"weighted-random": "Keep Bias Caution",
	"two-choices":     "Keep Bias Margin Caution",
	"idle-queue":      "Keep Idle Bias Caution Margin Trust",
	"stealing":        "Victims Keep Idle Rest Bias Margin Loot Gain Caution",
	"prequal":         "Keep Probes Bias Aging Reuse Expiry Margin Cold Caution",
}

const (
	// trials is the same for every scheme, so those with few constants get the finer search.
	trials = 36
	// No reported run has a seed from firstTuningSeed on.
	firstTuningSeed = 1001
	// A scheme may send so many messages for each request.
	messageBudget = 10
)

// tuningWorlds returns the worlds on which a regime's constants are judged.
func tuningWorlds(costs string) []string {
	const small, churn = "peers=80 types=8 population.typing=round-robin ", " churn.rate=0.2 churn.model=exponential"
	if costs == "unit" {
		return []string{"peers=120 types=12 load=0.7" + churn, "peers=120 types=12 load=0.85", "peers=400 types=1 load=0.7 cycles=40"}
	}
	return []string{
		"peers=80 types=1 load=0.9 workload.cost=exponential",
		small + "load=0.9 workload.cost=constant" + churn,
		small + "load=0.7 workload.cost=lognormal",
		"peers=240 types=1 load=0.8 cycles=60 workload.cost=exponential" + churn,
	}
}

// loss is mostly the logarithm of the mean response, with a little of the tail's and of the messages'.
func loss(t *testing.T, key, settings string, seed int) float64 {
	words := strings.Fields(key)
	s, _ := presets.Get("mycoload-plus")
	common := fmt.Sprintf("cycles=120 dimexchange.start=1 dimexchange.scheme=%s workload.arrivals=%s network.delay=%s seed=%d ", words[0], words[2], words[3], seed)
	if err := presets.Apply(s, strings.Fields(common+settings)...); err != nil {
		t.Fatal(err)
	}
	w := worldtest.Run(t, s)
	messages := worldtest.Value(t, w, "balance_msgs") * float64(s.Peers) / (s.Load * float64(w.Requests().Capacity()))
	return math.Log(worldtest.Value(t, w, "response_mean")) + 0.15*math.Log(worldtest.Value(t, w, "response_p99")) +
		0.015*math.Log(messages) + max(0, math.Log(messages/messageBudget))
}

// search scales one constant at a time, and goes on in a direction that helps. Its steps shrink with each pass.
type search struct {
	t      *testing.T
	key    string
	losses []float64 // of the best constants, in each world
	left   int
}

// try keeps the constants if they are clearly better. It gives up early on ones that are clearly worse.
func (s *search) try(k balancers.Constants) bool {
	const clearGain, clearLoss = 0.002, 0.03
	best, gain := balancers.Tuned[s.key], 0.0
	balancers.Tuned[s.key] = k
	var losses []float64
	for i, settings := range tuningWorlds(strings.Fields(s.key)[1]) {
		losses = append(losses, loss(s.t, s.key, settings, firstTuningSeed+10**round+i))
		if s.losses != nil {
			gain += s.losses[i] - losses[i]
		}
		if gain < -clearLoss && i > 0 {
			break
		}
	}
	s.left--
	if s.losses != nil && gain < clearGain*float64(len(losses)) {
		balancers.Tuned[s.key] = best
		return false
	}
	s.losses = losses
	return true
}

func (s *search) scale(name string, factor float64) bool {
	k := balancers.Tuned[s.key]
	field := reflect.ValueOf(&k).Elem().FieldByName(name)
	old, value := field.Float(), field.Float()*factor
	switch {
	case name == "Bias" || name == "Cold": // an exponent and a quantile want finer steps
		value = old * math.Pow(factor, 0.25)
	case old == 0 && factor > 1:
		value = 0.05
	}
	_, _ = fmt.Sscan(fmt.Sprintf("%.3g", value), &value) // which cannot fail
	field.SetFloat(value)
	return value != old && s.left > 0 && s.try(k)
}

func (s *search) run() {
	s.try(balancers.Tuned[s.key])
	first := slices.Clone(s.losses)
	for step := 1.7; s.left > 0 && step > 1.1; step = math.Sqrt(step) {
		for name := range strings.FieldsSeq(tunables[strings.Fields(s.key)[0]]) {
			factor := step
			if !s.scale(name, factor) {
				factor = 1 / step
				if !s.scale(name, factor) {
					continue
				}
			}
			for s.scale(name, factor) {
				continue
			}
		}
	}
	fmt.Printf("%s: from %.3f to %.3f\n", s.key, first, s.losses)
}

// TestTune is the one procedure by which every scheme's constants were chosen.
func TestTune(t *testing.T) {
	if *tune == "" {
		t.Skip("it takes minutes; run it with -tune=PATTERN")
	}
	keys := slices.Sorted(maps.Keys(balancers.Tuned))
	for _, key := range keys {
		if !regexp.MustCompile(*tune).MatchString(key) {
			continue
		}
		(&search{t: t, key: key, left: trials}).run()
		var lines []string
		for _, key := range keys {
			text, _ := json.Marshal(balancers.Tuned[key]) // plain numbers
			lines = append(lines, fmt.Sprintf("%q: %s", key, text))
		}
		if err := os.WriteFile("tuned.json", []byte("{\n"+strings.Join(lines, ",\n")+"\n}\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
