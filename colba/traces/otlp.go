package traces

import (
	"cmp"
	"slices"
	"strings"
)

type otlpAttributes []struct {
	Key   string `json:"key"`
	Value struct {
		String text `json:"stringValue,case:ignore"`
		Double text `json:"doubleValue,case:ignore"`
	} `json:"value"`
}

func (a otlpAttributes) addTo(known tags) tags {
	for _, attribute := range a {
		known.set(attribute.Key, cmp.Or(attribute.Value.String, attribute.Value.Double))
	}
	return known
}

type otlpScope struct {
	Spans []struct {
		TraceID      string         `json:"traceId,case:ignore"`
		SpanID       string         `json:"spanId,case:ignore"`
		ParentSpanID string         `json:"parentSpanId,case:ignore"`
		Name         string         `json:"name"`
		Kind         text           `json:"kind"`
		Start        text           `json:"startTimeUnixNano,case:ignore"`
		End          text           `json:"endTimeUnixNano,case:ignore"`
		Attributes   otlpAttributes `json:"attributes"`
	} `json:"spans"`
}

type otlpResource struct {
	Resource struct {
		Attributes otlpAttributes `json:"attributes"`
	} `json:"resource"`
	Scopes    []otlpScope `json:"scopeSpans,case:ignore"`
	Libraries []otlpScope `json:"instrumentationLibrarySpans,case:ignore"` // their earlier name
}

var otlpKinds = map[text]string{"2": "server", "3": "client", "4": "producer", "5": "consumer"}

func (r *otlpResource) appendTo(spans *[]Span) {
	resource := r.Resource.Attributes.addTo(tags{})
	for _, scope := range slices.Concat(r.Scopes, r.Libraries) {
		for _, o := range scope.Spans {
			known := o.Attributes.addTo(resource)
			*spans = append(*spans, known.fill(Span{
				Trace: o.TraceID, ID: o.SpanID, Parent: o.ParentSpanID, Name: o.Name,
				Kind:  cmp.Or(otlpKinds[o.Kind], strings.TrimPrefix(string(o.Kind), "SPAN_KIND_")),
				Start: o.Start.number() / 1000, Duration: (o.End.number() - o.Start.number()) / 1000,
			}))
		}
	}
}
