package traces

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

var errFormat = errors.New("not traces in the JSON of Jaeger, Zipkin or OTLP")

// object has the members of all three formats. Those present tell which it is.
type object struct {
	Data []jaegerTrace `json:"data"`
	jaegerTrace

	ResourceSpans []otlpResource `json:"resourceSpans,case:ignore"`
	Batches       []otlpResource `json:"batches"` // Tempo's name for them
	Result        *object        `json:"result"`  // Jaeger's wrapping of them

	zipkinSpan
}

func (o *object) appendTo(spans *[]Span) error {
	switch {
	case o.Data != nil:
		for _, trace := range o.Data {
			trace.appendTo(spans)
		}
	case o.Spans != nil:
		o.jaegerTrace.appendTo(spans)
	case o.ResourceSpans != nil || o.Batches != nil:
		for _, resource := range slices.Concat(o.ResourceSpans, o.Batches) {
			resource.appendTo(spans)
		}
	case o.Result != nil:
		return o.Result.appendTo(spans)
	case o.BinaryAnnotations != nil:
		return errors.New("these are spans of Zipkin's version 1; export them from /api/v2/traces")
	case o.ID != "" && o.TraceID != "":
		*spans = append(*spans, o.span())
	default:
		return errFormat
	}
	return nil
}

// text is any JSON value, without its quotes. Formats differ in what they quote.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	*t = text(bytes.Trim(data, `"`))
	return nil
}

// number is 0 for anything that is none.
func (t text) number() float64 {
	number, err := strconv.ParseFloat(string(t), 64)
	if err != nil || !(math.Abs(number) < 1e19) {
		return 0
	}
	return number
}

// duration is negative for a span that has none, as one that was never finished.
func (t text) duration() float64 {
	if t == "" || t == "null" {
		return -1
	}
	return t.number()
}

// tags holds what OpenTracing's and OpenTelemetry's conventions tell of a span.
type tags struct {
	service, kind, instance, pod, host, peer, database, route, path string
	samplerType, samplerParam                                       string
}

func (t *tags) set(key string, value text) {
	var field *string
	switch key {
	case "service.name":
		field = &t.service
	case "span.kind":
		field = &t.kind
	case "service.instance.id":
		field = &t.instance
	case "k8s.pod.name":
		field = &t.pod
	case "hostname", "host.name":
		field = &t.host
	case "peer.service":
		field = &t.peer
	case "db.system", "db.system.name", "db.type":
		field = &t.database
	case "http.route":
		field = &t.route
	case "http.path", "url.path", "http.target":
		field = &t.path
	case "sampler.type":
		field = &t.samplerType
	case "sampler.param":
		field = &t.samplerParam
	default:
		return
	}
	*field = string(value)
	if strings.Contains(*field, `\`) {
		plain, _ := jsontext.AppendUnquote(nil, `"`+*field+`"`)
		*field = string(plain)
	}
}

func (t *tags) fill(s Span) Span {
	s.Service, s.Kind = cmp.Or(s.Service, t.service), strings.ToLower(cmp.Or(s.Kind, t.kind))
	s.Host, s.Remote = cmp.Or(t.instance, t.pod, t.host, s.Host), cmp.Or(s.Remote, t.peer, t.database)
	s.Path = cmp.Or(t.route, t.path)
	share := text(t.samplerParam).number()
	if t.samplerType == "probabilistic" && share >= MinSampling && share <= 1 {
		s.Sampling = share
	} else if t.samplerType == "const" {
		s.Sampling = 1
	}
	return s
}
