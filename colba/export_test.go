package colba

// Faults break a system as a wrong implementation would, each named by words of
// the violation that it must cause.
var Faults = map[string]func(*System){
	"under way":       func(s *System) { s.deployments[0].sim.Entrances[0].Arrived++ },
	"instances for":   func(s *System) { p := &s.deployments[0].pools[0]; p.instances = append(p.instances, instance{}) },
	"not the planned": func(s *System) { s.deployments[0].pools[0].planned[0]++ },
	"against a bound": func(s *System) { s.deployments[0].grants[0].promise *= 100 },
}

// KeepMoving is a bug: an instance that has moved never takes requests again.
func KeepMoving(s *System) {
	for _, d := range s.deployments {
		for i := range d.pools {
			for j := range d.pools[i].instances {
				if in := &d.pools[i].instances[j]; in.moving > 0 {
					in.moving++
				}
			}
		}
	}
}
