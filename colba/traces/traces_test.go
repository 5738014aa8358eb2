package traces

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"peerscope/colba/plan"
	"peerscope/internal/tomlfile"
)

// shop returns a trace a second. The web service works for 4 ms. It calls db
// three times in a row, for 2 ms and 1 ms on the wire, and in every other trace
// calls ads meanwhile. Then it calls mail, whose span has no client's span above it.
func shop(traces int) (spans []Span) {
	for i := range traces {
		add := func(id, parent, service, kind string, start, duration float64) {
			spans = append(spans, Span{
				Trace: fmt.Sprintf("%032x", i+1), ID: id, Parent: parent, Service: service, Name: fmt.Sprint("GET /item/", i), Kind: kind,
				Start: 1.7e15 + 1e6*float64(i) + 1000*start, Duration: 1000 * duration,
			})
		}
		add("a1", "", "web", "server", 0, 18)
		add("a2", "a1", "web", "", 1, 11)
		for n := range 3 {
			add(fmt.Sprint("b", n), "a2", "web", "client", float64(2+3*n), 3)
			add(fmt.Sprint("c", n), fmt.Sprint("b", n), "db", "server", 2.5+float64(3*n), 2)
		}
		if i%2 == 0 {
			add("d1", "a1", "web", "client", 3, 6)
			add("d2", "d1", "ads", "server", 3, 6)
		}
		add("e1", "a1", "mail", "server", 13, 5)
	}
	return spans
}

const shopSteps = `steps = [
  { service = 'web', service_time = "4ms", variation = 0 },
  { parallel = [
    { service = 'ads', service_time = "6ms", variation = 0, gap = "1ms", probability = 0.5 },
    { service = 'db', service_time = "2ms", variation = 0, gap = "1ms", repeat = 3 },
  ] },
  { service = 'mail', service_time = "5ms", variation = 0 },
]
`

func each(spans []Span, separator string, format func(Span) string) string {
	parts := make([]string, len(spans))
	for i, s := range spans {
		parts[i] = format(s)
	}
	return strings.Join(parts, separator)
}

var formats = map[string]func([]Span) string{
	"jaeger": func(spans []Span) string {
		return each(spans, "\n", func(s Span) string {
			return fmt.Sprintf(`{"data": [{"traceID": %[1]q, "spans": [{"traceID": %[1]q, "spanID": %q, "flags": 1, "operationName": %[4]q,
				"references": [{"refType": "CHILD_OF", "traceID": %[1]q, "spanID": %[3]q}], "startTime": %.0[5]f, "duration": %.0[6]f,
				"tags": [{"key": "span.kind", "type": "string", "value": %[7]q}, {"key": "http.status_code", "type": "int64", "value": 200},
				{"key": "component", "type": "string", "value": "net/http"}], "logs": [], "processID": "p1", "warnings": null}],
				"processes": {"p1": {"serviceName": %[8]q, "tags": [{"key": "jaeger.version", "type": "string", "value": "Go-2.30.0"}]}}}]}`,
				s.Trace, s.ID, s.Parent, s.Name, s.Start, s.Duration, s.Kind, s.Service)
		})
	},
	"zipkin": func(spans []Span) string {
		return "\ufeff[[" + each(spans, ",\r\n", func(s Span) string {
			if s.Service == "db" { // shares its client's id
				s.ID, s.Parent = s.Parent, "a2"
			}
			return fmt.Sprintf(`{"traceId": %q, "id": %q, "parentId": %q, "name": %q, "timestamp": %.0f, "duration": %.0f, "kind": %q,
				"localEndpoint": {"serviceName": %q}, "tags": {"http.status_code": "200"}}`,
				s.Trace, s.ID, s.Parent, s.Name, s.Start, s.Duration, strings.ToUpper(s.Kind), s.Service)
		}) + "]]"
	},
	"otlp": func(spans []Span) string {
		return each(spans, "\n", func(s Span) string {
			return fmt.Sprintf(`{"resourceSpans": [{"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": %q}}]},
				"scopeSpans": [{"scope": {"name": "shop"}, "spans": [{"traceId": %q, "spanId": %q, "parentSpanId": %q, "name": %q, "kind": %d,
				"startTimeUnixNano": "%.0f000", "endTimeUnixNano": %.0f000, "attributes": [{"key": "http.status_code", "value": {"intValue": "200"}}]}]}]}]}`,
				s.Service, s.Trace, s.ID, s.Parent, s.Name, map[string]int{"": 1, "server": 2, "client": 3}[s.Kind], s.Start, s.Start+s.Duration)
		})
	},
}

func measure(t testing.TB, spans []Span) *Measurement {
	t.Helper()
	m, err := Measure(spans, Given{Sampling: 0.1})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func wantIn(t *testing.T, name string, m *Measurement, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(m.Text(), part) {
			t.Errorf("%s: no %q in\n%s", name, part, m.Text())
		}
	}
}

func TestEveryFormatGivesTheSamePlan(t *testing.T) {
	for name, write := range formats {
		spans := append(shop(10), shop(2)...) // two traces are there twice
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(spans), func(i, j int) { spans[i], spans[j] = spans[j], spans[i] })
		spans, err := Read(strings.NewReader(write(spans)))
		if err != nil {
			t.Fatal(name, err)
		}
		wantIn(t, name, measure(t, spans), shopSteps, "name = 'web GET /item/{id}'\narrival_rate = 10\n", "mean 18ms")
	}
}

func TestSkewChangesNothing(t *testing.T) {
	spans := shop(10)
	for i := range spans {
		spans[i].Start += map[string]float64{"db": -3e6, "ads": 7e3, "mail": 60e6}[spans[i].Service]
	}
	wantIn(t, "skewed", measure(t, spans), shopSteps, "arrival_rate = 10\n", "clocks disagree")
}

func TestMissingParents(t *testing.T) {
	without := func(lost func(Span) bool) *Measurement { return measure(t, slices.DeleteFunc(shop(10), lost)) }
	wantIn(t, "an inner span", without(func(s Span) bool { return s.ID == "a2" }), shopSteps, "parent is missing")
	m := without(func(s Span) bool { return s.Service == "web" && s.Start > 1.7e15+7.5e6 })
	wantIn(t, "two roots", m, shopSteps, "arrival_rate = 9.99", "root is missing, counted only towards the rates: 2")
	spans := shop(10)
	for i := range spans {
		if spans[i].ID == "a1" {
			spans[i].Parent = "ff"
		}
	}
	wantIn(t, "an untraced proxy", measure(t, spans), shopSteps, "arrival_rate = 10\n")
}

func TestWorkThatNobodyWaitsForIsItsOwnChain(t *testing.T) {
	spans := shop(10)
	for i := range spans {
		if spans[i].Service == "mail" {
			spans[i].Kind, spans[i].Duration = "consumer", 5e5
		}
	}
	wantIn(t, "a consumer", measure(t, spans), "mean 18ms", "mean 500ms", `'web', service_time = "9ms"`)
}

func TestAPauseBetweenRecordingsDoesNotCount(t *testing.T) {
	spans := shop(20)
	for i := range spans {
		if spans[i].Start >= 1.7e15+10e6 {
			spans[i].Start += 86400e6
		}
	}
	wantIn(t, "two days", measure(t, spans), "arrival_rate = 10\n", "between recordings")
}

// Slow requests are slow at every step, so independent steps would give too short a tail.
func TestPredictionIsNearTheTraces(t *testing.T) {
	spans, random := shop(2000), rand.New(rand.NewPCG(1, 1))
	var start, size float64
	for i := range spans {
		s := &spans[i]
		if s.Parent == "" {
			start, size = s.Start, math.Exp(0.6*random.NormFloat64())
		}
		s.Start, s.Duration = start+size*(s.Start-start), size*s.Duration
	}
	m := measure(t, spans)
	outcomes, _ := plan.Compare(t.Context(), &m.System, plan.Options{Policies: plan.Policies[:1], Effort: 0.3})
	got, want := outcomes[0].Responses[0], m.Traced[0]
	if math.Abs(got.Mean.Value/want.Mean-1) > 0.05 || math.Abs(got.P99.Value/want.P99-1) > 0.2 {
		t.Errorf("predicted %v and %v, traced %+v", got.Mean, got.P99, want)
	}
}

func TestAnUnfinishedSpanIsNoQuickRequest(t *testing.T) {
	const span = `{"traceId": "%d", "id": "1", "name": "get", "localEndpoint": {"serviceName": "web"}, "timestamp": %[1]d000000%s}`
	spans, err := Read(strings.NewReader(fmt.Sprintf(span, 1, `, "duration": 8000`) + fmt.Sprintf(span, 2, "")))
	if err != nil {
		t.Fatal(err)
	}
	wantIn(t, "no duration", measure(t, spans), "mean 8ms", "a start or a duration: 1.")
}

func TestOtherFilesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"name": "package"}`: "not traces",
		`{"data": 7}`:         `"/data"`,
		`[{"traceId": "1", "id": "1", "binaryAnnotations": []}]`: "version 1",
		`[{"traceId": "1", "id": "1"}`:                           "not valid JSON",
		strings.Repeat("[", 1e6):                                 "not valid JSON",
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, write := range formats {
		f.Add(write(shop(1)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		spans, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		if m, err := Measure(spans, Given{}); err == nil {
			if _, err := tomlfile.Parse("f", []byte(m.Text())); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkImport(b *testing.B) {
	for name, write := range formats {
		path := filepath.Join(b.TempDir(), "traces.json")
		if err := os.WriteFile(path, []byte(write(shop(10_000))), 0o600); err != nil {
			b.Fatal(err)
		}
		b.Run(name+"/100000-spans", func(b *testing.B) {
			for b.Loop() {
				spans, err := Load(b.Context(), []string{path})
				if err != nil {
					b.Fatal(err)
				}
				measure(b, spans).Text()
			}
		})
	}
}

func TestAServiceIsTheSameInAnyCase(t *testing.T) {
	spans := shop(20)
	for i := range spans {
		if spans[i].Service == "web" && spans[i].Parent != "" {
			spans[i].Service = "WEB"
		}
	}
	if got, want := measure(t, spans).Text(), measure(t, shop(20)).Text(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
