package presets

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"peerscope/world"
	"peerscope/world/node"
	"peerscope/world/overlay"
	"peerscope/world/worldtest"
)

// loadWith loads a preset. An assignment such as "churn.file=TEXT" has the file's content in place of its path.
func loadWith(dir, preset string, assignments ...string) (*world.Scenario, error) {
	assignments = slices.Clone(assignments)
	for i, assignment := range assignments {
		if table, text, isFile := strings.Cut(assignment, ".file="); isFile {
			path := filepath.Join(dir, table+".csv")
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				return nil, err
			}
			assignments[i] = table + ".file='" + path + "'"
		}
	}
	return Load(preset, assignments...)
}

func mustLoad(t *testing.T, assignments ...string) *world.Scenario {
	t.Helper()
	s, err := loadWith(t.TempDir(), "unbalanced", append([]string{"protocols=[]", "types=1"}, assignments...)...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// rowsOf returns a scenario's data as its saved file has it, with | between the rows.
func rowsOf(s *world.Scenario, table string) string {
	_, rows, _ := strings.Cut(string(s.TOML()), "\n"+table+" = '''\n")
	rows, _, _ = strings.Cut(rows, "\n'''")
	return strings.ReplaceAll(rows, "\n", "|")
}

const square = "10 10 20|12 12 30|22 32 22"

var dataFiles = []struct{ table, text, settings, rows, says string }{
	{"network", "0,10,20\n12,0,30\n22,32,0\n", "", square, "3 x 3 round trips in ms"},
	{"network", "\ufeffPings\r\n\r\n;a;b;c\r\na;;10,0;20\r\nb;12;;30\r\nc;22;32;\r\n", "", square, "beside a column of labels"},
	{"network", ",0,1,2\n0,0,10,20\n1,12,0,30\n2,22,32,0\n", "", square, "below a heading"},
	{"network", "0,1,2\n0,10,20\n12,0,30\n22,32,0\n", "", square, "below a heading"},
	{"network", "a b c\na 0 10 20\nb 12 0 30\nc 22 32 0\n", "", square, ""},
	{"network", "3\n1\t0\t10\t20\t\n2\t12\t0\t30\t\n3\t22\t32\t0\t\n", "", square, "left out line 1"},
	{"network", "x,c,a,b\na,20,0,10\nb,30,12,0\nc,0,22,32\n", "", square, "in the order of the rows"},
	{"network", "0 .01 .02\n.012 0 .03\n.022 .032 0\n", "network.unit=s", square, "in s"},
	{"network", "0,1,2\n1,0,1\n2,1,0\n", "", "1 1 2|1 1 1|2 1 1", ""},
	{"network", ",10,20\n10,,30\n20,30,\n", "", "10 10 20|10 10 30|20 30 20", ""},
	{"network", "0\n10,0\n20,30,0\n", "", "10 10 20|10 10 30|20 30 20", "other direction for 3 cells"},
	{"network", "0,10,-1\n10,0,30\nNaN,30,0\n", "", "10 10 20|10 10 30|20 30 20", "1 pair that is missing"},
	{"network", "0,10\n10,0\n", "peers=5", "10 10|10 10", "peer 2 is in the same place as peer 0"},
	{"network", "0,10,20\n12,0,30\n", "", "", "line 1: has 3 round trips, but there are 2 rows"},
	{"network", "0,10,20\n12,0\n22,32,0\n", "", "", "line 2: has 2 round trips"},
	{"network", "0,10,20\n12,0,x\n22,32,0\n", "", "", `line 2, column 3: "x" is not`},
	{"network", "0,-5\n5,0\n", "", "", "line 1, column 2"},
	{"network", "0;1,234\n1,234;0\n", "", "", "network.read_as"},
	{"network", "0,5000\n5000,0\n", "network.unit=s", "", "check network.unit"},

	{"churn", "time,peer,state\n9,3,UP\n2.5,3,down\n4,0,down\n", "", "2.5 3 0|4 0 0|9 3 1", "sorted"},
	{"churn", "1 3 0\n2 3 0\n3 3 1\n", "churn.unit=m", "60 3 0|180 3 1", "line 2, where the peer is in that state"},
	{"churn", "host,event,at\nb,offline,2025-01-01 10:00\na,offline,2025-01-01 10:01\n", "", "0 0 0|60 1 0", `"b" is peer 0`},
	{"churn", "peer,time,state\na,10,down\nb,20,down\nc,30,down\na,60,up\n", "", "10 0 0|20 1 0|30 2 0|60 0 1", ""},
	{"churn", "1700000000.5,1,down\n1700000002,2,down\n", "peers=2", "0 0 0|1.5 1 0", "its 1 is peer 0"},
	{"churn", "1,x,down\n2,X,up\n", "", "1 0 0|2 1 1", "look alike"},
	{"churn", "1700000000500,1,down\n1700000002000,2,down\n", "", "", "churn.unit"},
	{"churn", "time,peer,state\n1,3,down\n2,99,down\n", "peers=10", "", "line 3: there is no peer 99"},
	{"churn", "time,peer,state\n1,3,down\n2,99,down\n", "peers=10 churn.read_as=names", "1 0 0|2 1 0", ""},
	{"churn", "time,peer,state\n1,3,dwon\n", "", "", `line 2: "dwon" is not a state`},
	{"churn", "time,peer,state\nsoon,3,down\n2,3,up\n3,3,down\n", "", "", "line 2"},

	{"population", "type,capacity\nweb,0.5\ndb,1200\nWeb,2\n", "", "0 0.5|1 1200|0 2", `"web", "db"`},
	{"population", "Capacity;Peer\n1,5;1\n2;0\n", "", "2|1.5", ""},
	{"population", "type,capacity\na,1\na,1\nb,1\nb,3\nTotal,6\n", "", "0 1|0 1|1 1|1 3", "totals on line 6"},
	{"population", "kind,capacity\na,1\nb,2\n", "", "", "population.type_column"},
	{"population", "type,capacity\n0,1\n1,0\n", "", "", `line 3: "0" is no capacity`},

	{"workload", "0.5\n0.25\n3\n", "", "0.25|0.5|3", "sorted"},
	{"workload", "time,cost\n1,250ms\n2,\n3,0.75s\n", "", "1 0.25|2 0.5|3 0.75", "missing on line 3"},
	{"workload", "at,in,out\n2023-11-16 18:17:03.9,40,1\n2023-11-16 18:17:04,30,8\n", "", "0|0.1", `workload.cost_column to one of "in", "out"`},
	{"workload", "at,in,out\n2023-11-16 18:17:03.9,40,1\n2023-11-16 18:17:04,30,8\n", "workload.cost_column=in", "0 40|0.1 30", "mean is 35"},
	{"workload", "id,start\n1,0.5\n2,0.7\n3,4\n", "", "", "workload.time_column"},
	{"workload", "time_ms,cost\n100,5\n2000,7\n", "", "", `set workload.unit to one of "ms", "s"`},
	{"workload", "time,cost\n[days],[tokens]\n1,5\n2,7\n", "", "", `set workload.unit to one of "d", "s"`},
	{"workload", "time (ms),cost\n100,5\n2000,7\n", "workload.unit=ms", "0.1 5|2 7", "in ms"},
	{"workload", "days,cost\n1,5\n2,7\n", "workload.unit=s", "1 5|2 7", "in s"},
	{"workload", "time,cost\n1,2\n2,-2\n", "", "", "line 3"},

	{"overlay", "% a ring\n1 2 0.5\n2 3 1\n3 1 1\n2 1 1\n3 3 1\n", "", "0 1|0 2|1 2", "line 6, where a peer is linked to itself"},
	{"overlay", "0.0e+00 1.0e+00\n1.0e+00 5.0e+00\n", "peers=8", "0 1|1 5", "no links for the peers from 6 on"},
	{"overlay", "Weight,Target,Source\n9,a,b\n9,c,b\n", "", "0 1|0 2", "columns 3 and 2"},
	{"overlay", "one,other\nNode 1,Node 2\nNode 2,Node 3\n", "", "0 1|1 2", "left out line 1"},
	{"overlay", `<graphml><graph><node id="a"/><node id="lone"/><node id="b"/><edge source="b" target="a"/></graph></graphml>`, "", "0 2", "3 peers"},
	{"overlay", "<graphml>\n<node id='a'/>\n<edge source='a' target='b'/></graphml>", "", "", `line 3: there is no node "b"`},
	{"overlay", "<graphml>\n<node id='a'>\n</graphml>", "", "", "line 3: not valid XML"},
	{"overlay", "0 1\n1 2\n2 x\n", "", "", `line 3: "x" is not a peer's number`},
	{"overlay", "3 2\n1 2\n2 3\n", "", "", "line 1 could count the peers and the links"},
	{"network", "src,dst,rtt\n0,1,5\n0,2,6\n1,2,7\n", "", "", "line 1: this is a list of pairs"},
	{"overlay", "0,1,1\n1,0,0\n1,0,0\n", "", "", "adjacency matrix"},
	{"overlay", "0 1 2 3\n1 2\n2\n3\n4\n", "", "0 1|0 2|0 3|1 2", "between 5 peers"},
	{"overlay", "0\n1 2 3\n2 1\n3\n", "", "1 2|1 3", "a peer and its neighbours"},
	{"overlay", "0 1\n1 2\n2\n", "", "0 1|1 2", "a peer and its neighbours"},
	{"overlay", "a: b, c\nb: a\nc:\n", "", "0 1|0 2", "a peer and its neighbours"},
	{"overlay", "node,neighbours,,\na,b,c,d\nb,c,,\nc,,,\n", "", "0 1|0 2|0 3|1 2", "left out line 1"},
	{"overlay", "0 1 3\n1 2 0\n2 3 1\n3 0 2\n", "", "", `overlay.read_as to one of "edges", "adjacency"`},
	{"overlay", "0 1 2\n1 2 3\n2 3 0\n3 0 1\n", "overlay.read_as=adjacency", "0 1|0 2|0 3|1 2|1 3|2 3", ""},
	{"overlay", "0 1 2\n1 2 3\n2 3 0\n3 0 1\n", "overlay.read_as=edges", "0 1|0 3|1 2|2 3", "left out the other cells"},
	{"overlay", "0 1 2\n0 2 3\n2 3 1\n", "", "0 1|0 2|2 3", "left out the other cells"},
	{"overlay", "0 1\n2\n0 2\n", "", "", "line 2: a link needs two peers"},
}

func TestGapsInNumbersMoveNoPeerToAnotherRowOfTheMatrix(t *testing.T) {
	matrix := "network.file=" + strings.Repeat(strings.Repeat("9.5 ", 30)+"\n", 30)
	for _, c := range []struct{ table, text, rows string }{
		{"churn", "time,peer,state\n1,3,down\n2,29,down\n", "1 3 0|2 29 0"},
		{"overlay", "0 1\n1 5\n", "0 1|1 5"},
		{"overlay", "1 2\n2 3\n", "0 1|1 2"},
	} {
		s, err := loadWith(t.TempDir(), "chord-classroom", matrix, c.table+".file="+c.text)
		if err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if got := rowsOf(s, c.table); got != c.rows {
			t.Errorf("%q gave %s, not %s", c.text, got, c.rows)
		}
	}
}

func TestDataFilesAreReadOrExplained(t *testing.T) {
	dir := t.TempDir()
	for _, c := range dataFiles {
		s, err := loadWith(dir, "unbalanced", append(strings.Fields(c.settings), c.table+".file="+c.text)...)
		if err != nil {
			if c.rows != "" || !strings.Contains(err.Error(), c.says) {
				t.Errorf("%q: %v", c.text, err)
			}
		} else if notes := strings.Join(s.Notes(), "\n"); rowsOf(s, c.table) != c.rows || !strings.Contains(notes, c.says) {
			t.Errorf("%q gave %s\n%s", c.text, rowsOf(s, c.table), notes)
		}
	}
}

// FuzzDataFiles demands that whatever loads also runs, and opens again from its saved file.
func FuzzDataFiles(f *testing.F) {
	for _, c := range dataFiles {
		f.Add(uint8(slices.IndexFunc(userTables, func(t userTable) bool { return t.name == c.table })), c.text)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, kind uint8, text string) {
		table := userTables[int(kind)%len(userTables)].name
		s, err := loadWith(dir, "unbalanced", "protocols=[]", "peers=6", "cycles=3", table+".file="+text)
		if err != nil {
			return
		}
		saved, err := world.ParseScenario("saved", s.TOML(), nil)
		if err != nil || string(saved.Outline()) != string(s.Outline()) {
			t.Fatalf("%v\n%s", err, s.TOML())
		}
		worldtest.Run(t, saved)
	})
}

func TestFilesShareThePeersNames(t *testing.T) {
	matrix := "network.file=,Oslo,Rome,Lima\nOslo,0,1,2\nRome,1,0,3\nLima,2,3,0\n"
	s := mustLoad(t, matrix, "population.file=peer,capacity\nLima,3\nOslo,1\nRome,2\n", "overlay.file=from,to\nLima,Rome\n", "churn.file=5,Lima,down\n")
	if got := rowsOf(s, "population") + " " + rowsOf(s, "overlay") + " " + rowsOf(s, "churn"); got != "1|2|3 1 2 5 2 0" || s.Peers != 3 {
		t.Errorf("got %s for %d peers", got, s.Peers)
	}
	if _, err := loadWith(t.TempDir(), "chord", matrix, "churn.file=5,Lima,down\n6,Lime,up\n"); err == nil || !strings.Contains(err.Error(), `line 2: "Lime"`) {
		t.Errorf("got %v", err)
	}
}

func TestNoFileUndoesWhatOneDid(t *testing.T) {
	s, err := loadWith(t.TempDir(), "demo", "network.file=0,1\n1,0\n", "population.file=a,1\nb,2\n", "overlay.file=0 1\n", "churn.file=1,0,down\n")
	if err == nil {
		err = Apply(s, "network.file=''", "population.file=''", "overlay.file=''", "churn.file=''")
	}
	if want, _ := Get("demo"); err != nil || string(s.TOML()) != string(want.TOML()) || len(s.Notes()) > 0 {
		t.Errorf("%v, %q\n%s", err, s.Notes(), s.TOML())
	}
}

// The UI and its visitors can only set keys and build worlds.
func TestAWorldOpensNoFile(t *testing.T) {
	for _, table := range userTables {
		key := table.name + ".file"
		if _, err := world.New(worldtest.Scenario(t, key+"=data_test.go")); err == nil || !strings.Contains(err.Error(), key+": can only be given") {
			t.Errorf("%s: %v", key, err)
		}
	}
}

type flooder struct{ heard node.Time }

func (*flooder) Start(*node.Context[struct{}, []node.Peer]) {}
func (*flooder) Turn(*node.Context[struct{}, []node.Peer])  {}

func (f *flooder) Receive(c *node.Context[struct{}, []node.Peer], _ node.Peer, m *struct{}) {
	if f.heard == 0 {
		f.heard = c.Now()
		for _, p := range *c.Env {
			c.Send(p, *m)
		}
	}
}

func TestAFloodTakesTheMatrixsShortestPaths(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.IntRange(2, 8).Draw(r, "peers")
		text, oneWay := "", make([]float64, n*n)
		for i := range oneWay {
			if i/n != i%n {
				oneWay[i] = float64(rapid.IntRange(1, 900).Draw(r, "round trip")) / 2
			}
			text += fmt.Sprint(2*oneWay[i], map[bool]string{true: "\n", false: "\t"}[i%n == n-1])
		}
		w := worldtest.New(t, mustLoad(t, fmt.Sprint("peers=", n), "network.file="+text))
		flood := node.Add[flooder, struct{}](w.Network(), new(slices.Clone(w.Live())), w.Traffic("topology_msgs", ""))
		flood.Post(w.PeerAt(0), 1, struct{}{})
		worldtest.Step(t, w, 1)
		shortest := slices.Clone(oneWay[:n])
		for i := range n * n * n {
			from, to := i/n%n, i%n
			shortest[to] = min(shortest[to], shortest[from]+oneWay[from*n+to])
		}
		for p, f := range flood.All {
			if got := w.Network().Millis(f.heard); math.Abs(got-shortest[p.Slot()]) > 1e-4 {
				r.Fatalf("%v heard after %v ms, not %v", p, got, shortest[p.Slot()])
			}
		}
	})
}

func TestOnlyTheMatrixsRowsInUseSetTheTimeouts(t *testing.T) {
	w := worldtest.New(t, mustLoad(t, "peers=2", "network.file=0,40,300,9000\n40,0,200,9000\n300,200,0,9000\n9000,9000,9000,0\n"))
	timer := node.Add[roundTripReader, struct{}](w.Network(), new(0.0), w.Traffic("topology_msgs", ""))
	for _, want := range []float64{40, 300, 9000, 9000} {
		worldtest.Step(t, w, 1)
		if got, configured := *timer.Env(), 1000*w.Config().RoundTrip(""); math.Abs(got-want) > 0.01 || math.Abs(configured-want) > 0.01 {
			t.Errorf("%d peers wait %v ms and the settings say %v, want %v", len(w.Live()), got, configured, want)
		}
		worldtest.Do(t, w, world.Event{Do: "join", Fraction: 0.5})
	}
	worldtest.Conforms(t, mustLoad(t, "peers=3", "protocols=myconet,chord", "network.file=0,40,300,900\n40,0,200,900\n300,200,0,900\n900,900,900,0\n"))
}

// roundTripReader writes its timeout, in milliseconds, to its env.
type roundTripReader struct{}

func (*roundTripReader) Start(*node.Context[struct{}, float64])                         {}
func (*roundTripReader) Turn(c *node.Context[struct{}, float64])                        { *c.Env = c.Millis(c.RoundTrip()) }
func (*roundTripReader) Receive(*node.Context[struct{}, float64], node.Peer, *struct{}) {}

func TestPeersOfATraceComeBackAsTheyWere(t *testing.T) {
	s := mustLoad(t, "population.file=capacity\n1\n2\n300\n", "overlay.file=0 1\n1 2\n", `events=[{at=3, do="join", fraction=0.34}]`,
		"churn.file=0,0,up\n0.2,1,up\n1.5,1,down\n2,0,down\n2.5,0,up\n3,2,up\n4,1,up\n")
	w := worldtest.New(t, s)
	for cycle, want := range []string{"xx.", "xx.", "x..", "x..", "x.x", "xxx"} {
		for slot, mark := range want {
			if alive := w.PeerAt(slot) != world.None; alive != (mark == 'x') {
				t.Fatalf("after cycle %d, peer %d is alive: %v", cycle, slot, alive)
			}
		}
		worldtest.Step(t, w, 1)
	}
	links := w.Overlay().Links(w.PeerAt(1))
	open := !slices.ContainsFunc(links, func(l overlay.Link) bool { return !w.Overlay().Open(w.PeerAt(1), l) })
	if w.Capacity(w.PeerAt(2)) != 300 || len(w.Live()) != 4 || len(links) != 2 || !open || worldtest.Value(t, w, "peers_departed") != 2 {
		t.Errorf("%d peers, links %v", len(w.Live()), links)
	}
}

func TestALogsRequestsTakeTheirCostOverTheCapacity(t *testing.T) {
	// They finish at 2.5, 3 and 7.25 seconds.
	w := worldtest.New(t, mustLoad(t, "population.file=capacity\n400\n", "workload.file=time,cost\n0.5,800\n1,200\n7,100\n"))
	var responses []float64
	w.Samples().Listen("response", func(value float64, _ int) { responses = append(responses, math.Round(value*1e4)/1e4) })
	worldtest.Step(t, w, 20)
	if !slices.Equal(responses, []float64{2, 2, 0.25}) {
		t.Errorf("got %v", responses)
	}
}

func TestFractionalAndLargeCapacitiesAreServedExactly(t *testing.T) {
	for _, cost := range []string{"unit", "constant"} {
		w := worldtest.Run(t, mustLoad(t, "population.file=capacity\n0.25\n2.5\n", "load=10", "cycles=100", "workload.cost="+cost))
		if served := worldtest.Value(t, w, "requests_served"); math.Abs(served-275) > 1 {
			t.Errorf("%s: served %v", cost, served)
		}
	}
	w := worldtest.Run(t, mustLoad(t, "peers=2", "population.capacity=equal", "population.max_capacity=5000", "load=2", "cycles=10"))
	if served := worldtest.Value(t, w, "requests_served"); served != 100_000 {
		t.Errorf("served %v", served)
	}
}

func TestBalancersWeighPeersByTheirExactCapacity(t *testing.T) {
	// Rounded, both kinds of peer would be alike, and the small ones overloaded.
	for _, capacities := range []string{"0.2\n1.2\n", "260\n1560\n"} {
		for _, scheme := range []string{"proportional", "slots", "two-choices", "ideal"} {
			w := worldtest.Run(t, mustLoad(t, "population.file=capacity\n"+capacities, "peers=20", "cycles=200",
				"protocols=myconet+dimexchange", "dimexchange.scheme="+scheme))
			if rto := worldtest.Value(t, w, "rto"); rto < 0.6 || rto > 1 {
				t.Errorf("%s on %q: RTO %v", scheme, capacities, rto)
			}
		}
	}
}

func TestIdealIsOptimalWithFractionalCapacities(t *testing.T) {
	population := "capacity\n" + strings.Repeat("0.3\n0.5\n0.7\n1.5\n2.5\n", 20)
	w := worldtest.Run(t, mustLoad(t, "protocols=dimexchange", "dimexchange.scheme=ideal", "dimexchange.start=1",
		"population.file="+population, "workload.arrivals=poisson", "load=0.9", "cycles=200"))
	if rto := worldtest.Value(t, w, "rto"); rto != 1 {
		t.Errorf("rto = %v", rto)
	}
}

func TestEveryProtocolRunsOnData(t *testing.T) {
	var population, links, trace, log, allDown strings.Builder
	for i := range 16 {
		fmt.Fprintf(&population, "%d\t%v\n", i%2, 0.3+float64(i*i*i))
		fmt.Fprintf(&links, "%d %d\n%[1]d %[3]d\n", i, (i+1)%16, (i+2)%16)
		fmt.Fprintf(&trace, "%d,%d,%d\n%d,%[2]d,%[5]d\n", 3+2*i, i, i%2, 40+3*i, 1-i%2)
		fmt.Fprintf(&log, "%d.5\t%d\n", 13*i, 100*i)
		fmt.Fprintf(&allDown, "%d,%d,up\n", 2+i, i)
	}
	files := []string{"network.file=0,30,90\n35,0,200\n80,210,0\n", "population.file=" + population.String(), "overlay.file=" + links.String(), "workload.file=" + log.String()}
	for _, spec := range world.Specs() {
		preset := "unbalanced"
		if slices.Contains(Names(), spec.Name) {
			preset = spec.Name
		}
		for _, churn := range []string{trace.String(), allDown.String()} {
			s, err := loadWith(t.TempDir(), preset, append(files, "protocols="+spec.Name, "peers=16", "churn.file="+churn)...)
			if err != nil {
				t.Fatal(spec.Name, err)
			}
			t.Run(spec.Name, func(t *testing.T) { worldtest.Conforms(t, s) })
		}
	}
}
