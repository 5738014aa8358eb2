package traces

import (
	"cmp"
	"maps"
	"slices"
)

type zipkinEndpoint struct {
	ServiceName string `json:"serviceName"`
	IPv4        string `json:"ipv4"`
	IPv6        string `json:"ipv6"`
}

type zipkinSpan struct {
	TraceID           string          `json:"traceId"`
	ID                string          `json:"id"`
	ParentID          string          `json:"parentId"`
	Name              string          `json:"name"`
	Kind              string          `json:"kind"`
	Timestamp         text            `json:"timestamp"`
	Duration          text            `json:"duration"`
	Local             zipkinEndpoint  `json:"localEndpoint"`
	Remote            zipkinEndpoint  `json:"remoteEndpoint"`
	Tags              map[string]text `json:"tags"`
	BinaryAnnotations []struct{}      `json:"binaryAnnotations"`
}

func (z *zipkinSpan) span() Span {
	var known tags
	for _, key := range slices.Sorted(maps.Keys(z.Tags)) {
		known.set(key, z.Tags[key])
	}
	return known.fill(Span{
		Trace: z.TraceID, ID: z.ID, Parent: z.ParentID, Service: z.Local.ServiceName, Name: z.Name, Kind: z.Kind,
		Start: z.Timestamp.number(), Duration: z.Duration.duration(), Host: cmp.Or(z.Local.IPv4, z.Local.IPv6), Remote: z.Remote.ServiceName,
	})
}
