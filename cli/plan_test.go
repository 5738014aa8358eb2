package cli

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"peerscope/colba/alloc"
	"peerscope/internal/table"
)

func examplePlan(t testing.TB) string {
	data, err := os.ReadFile("../examples/shop.plan.toml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestPlanErrorsNameTheirPlace(t *testing.T) {
	for _, c := range [][3]string{
		{`instances = 12`, `instances = 2.5`, `f:5: service "gateway": instances must be a whole number`},
		{`instances = 12`, `instance = 12`, `f:5: service 1: unknown key "instance"; did you mean "instances"?`},
		{`name = "cart"`, `name = "Search"`, `f:8: service 4: "Search" is already the name of service 3`},
		{`arrival_rate = 400`, ``, `f:12: chain "browse": arrival_rate is missing`},
		{`= 400`, `= 0`, `f:14: chain "browse": arrival_rate must be above 0`},
		{`= 400`, `= nan`, `f:14: chain "browse": arrival_rate must be requests per second`},
		{`= 400`, `= "400ms"`, `f:14: chain "browse": arrival_rate must be requests per second`},
		{`"25ms"`, `"2,5ms"`, `f:18: chain "browse": step 2: service_time must be seconds`},
		{`"25ms"`, `"-25ms"`, `f:18: chain "browse": step 2: service_time must be above 0`},
		{`service = "catalog"`, `service = "catalogue"`, `f:18: chain "browse": step 2: unknown service "catalogue"; did you mean "catalog"?`},
		{`service = "catalog"`, `service = "gateway"`, `f:18: chain "browse": step 2: "gateway" is visited twice`},
		{`steps = [`, `steps = ["gateway",`, `f:16: chain "browse": steps must be a list of tables`},
	} {
		_, err := parsePlan("f", []byte(strings.Replace(examplePlan(t), c[0], c[1], 1)))
		if err == nil || !strings.HasPrefix(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func runPlan(t testing.TB, p *alloc.Problem, effort float64) *plan {
	made, err := makePlan(t.Context(), p, effort)
	if err == nil {
		err = made.writeText(io.Discard)
	}
	if err == nil {
		err = table.WriteJSON(io.Discard, made.json())
	}
	if err != nil {
		t.Fatal(err)
	}
	return made
}

func FuzzPlan(f *testing.F) {
	f.Add(examplePlan(f))
	f.Add(strings.Replace(examplePlan(f), "= 400", "= 4e6", 1))
	f.Fuzz(func(t *testing.T, text string) {
		p, err := parsePlan("f", []byte(text))
		if err != nil {
			return
		}
		made := runPlan(t, p, 0.01)
		for i, counts := range made.Allocation {
			if c := p.Chains[i]; !c.Meets(c.Response(counts)) {
				t.Errorf("chain %q misses its bound", c.Name)
			}
		}
	})
}

// BenchmarkPlan covers the whole command but for reading the disk, on problems
// that are proved at once, that use all the effort, and that are infeasible.
func BenchmarkPlan(b *testing.B) {
	for _, low := range []float64{1.5, 1.3, 0.8} {
		p := alloc.Family{Chains: 1000, Services: 600, Load: 0.7, Scale: 1, BoundLow: low, BoundHigh: 3}.Draw(rand.NewPCG(1, 0))
		var file strings.Builder
		for _, s := range p.Services {
			fmt.Fprintf(&file, "[[services]]\nname = %q\ninstances = %d\n", s.Name, s.Instances)
		}
		for _, c := range p.Chains {
			fmt.Fprintf(&file, "[[chains]]\nname = %q\narrival_rate = %v\nworst_response = %v\n", c.Name, c.Rate, c.Bound)
			for _, s := range c.Steps {
				fmt.Fprintf(&file, "[[chains.steps]]\nservice = %q\nservice_time = %v\n", p.Services[s.Service].Name, s.Time)
			}
		}
		b.Run(fmt.Sprint(alloc.Solve(p, 1).Status, "/bounds", low), func(b *testing.B) {
			for b.Loop() {
				parsed, err := parsePlan("f", []byte(file.String()))
				if err != nil {
					b.Fatal(err)
				}
				runPlan(b, parsed, 1)
			}
		})
	}
}
