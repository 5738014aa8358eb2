package traces

import "cmp"

type jaegerTag struct {
	Key   string `json:"key"`
	Value text   `json:"value"`
}

type jaegerProcess struct {
	ServiceName string      `json:"serviceName"`
	Tags        []jaegerTag `json:"tags"`
}

type jaegerTrace struct {
	Spans []struct {
		TraceID       string `json:"traceID"`
		SpanID        string `json:"spanID"`
		ParentSpanID  string `json:"parentSpanID"`
		OperationName string `json:"operationName"`
		References    []struct {
			RefType string `json:"refType"`
			TraceID string `json:"traceID"`
			SpanID  string `json:"spanID"`
		} `json:"references"`
		StartTime text           `json:"startTime"`
		Duration  text           `json:"duration"`
		Tags      []jaegerTag    `json:"tags"`
		ProcessID string         `json:"processID"`
		Process   *jaegerProcess `json:"process"`
	} `json:"spans"`
	Processes map[string]*jaegerProcess `json:"processes"`
}

func (t *jaegerTrace) appendTo(spans *[]Span) {
	for _, j := range t.Spans {
		process := cmp.Or(j.Process, t.Processes[j.ProcessID], &jaegerProcess{})
		s := Span{
			Trace: j.TraceID, ID: j.SpanID, Parent: j.ParentSpanID, Service: process.ServiceName, Name: j.OperationName,
			Start: j.StartTime.number(), Duration: j.Duration.duration(),
		}
		for _, ref := range j.References {
			follows := ref.RefType == "FOLLOWS_FROM"
			if cmp.Or(ref.TraceID, j.TraceID) == j.TraceID && (s.Parent == "" || (s.Follows && !follows)) {
				s.Parent, s.Follows = ref.SpanID, follows
			}
		}
		var known tags
		for _, list := range [][]jaegerTag{process.Tags, j.Tags} {
			for _, tag := range list {
				known.set(tag.Key, tag.Value)
			}
		}
		*spans = append(*spans, known.fill(s))
	}
}
