package main

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"testing"

	"gopkg.in/dnaeon/go-vcr.v3/recorder"

	"github.com/steptwo/steptwo/harness"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

const openAI = "https://api.openai.com"

var script = scenarios.Scenario{Name: "weather", Turns: []scenarios.Turn{
	{Calls: []scenarios.Call{{Name: toolName, Arguments: arguments}}},
	{Text: answer},
}}

// oneTest runs cleanups at the end of each iteration, as a test would.
type oneTest struct {
	testing.TB
	cleanups []func()
}

func (t *oneTest) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

// wholeTest measures setting up, two steps, and the verdict.
func wholeTest(w workload, setUp func(testing.TB) *http.Client) func(*testing.B) {
	return func(b *testing.B) {
		talk := newTalker(w, nil, openAI)
		b.ReportAllocs()
		for b.Loop() {
			t := &oneTest{TB: b}
			talk.client = setUp(t)
			must(talk.converse(1))
			for _, cleanup := range slices.Backward(t.cleanups) {
				cleanup()
			}
		}
	}
}

// recordWithVCR has go-vcr write the cassette that both contenders then replay.
func recordWithVCR(dir string, w workload) (name string) {
	name = filepath.Join(dir, fmt.Sprint("cassette", w.size))
	model, err := stub.New(stub.Config{Scenarios: []scenarios.Scenario{script}})
	must(err)
	rec, err := recorder.NewWithOptions(&recorder.Options{CassetteName: name, Mode: recorder.ModeRecordOnly, RealTransport: model})
	must(err)
	must(newTalker(w, rec.GetDefaultClient(), openAI).converse(1))
	must(rec.Stop())
	return name
}

// inProcess returns the benchmarks of steptwo scripted, steptwo from a cassette, and go-vcr.
func inProcess(dir string, w workload) [3]func(*testing.B) {
	name := recordWithVCR(dir, w)
	return [...]func(*testing.B){
		wholeTest(w, func(t testing.TB) *http.Client { return harness.Start(t, script).Client() }),
		wholeTest(w, func(t testing.TB) *http.Client { return harness.Replay(t, name+".yaml").Client() }),
		wholeTest(w, func(t testing.TB) *http.Client {
			rec, err := recorder.NewWithOptions(&recorder.Options{CassetteName: name, Mode: recorder.ModeReplayOnly, SkipRequestLatency: true})
			must(err)
			t.Cleanup(func() { must(rec.Stop()) })
			return rec.GetDefaultClient()
		}),
	}
}

func compareInProcess(dir string) {
	for _, w := range chosen(workloads[:2]) {
		var micros [3][]float64
		benchmarks := inProcess(dir, w)
		for range *rounds {
			for i, benchmark := range benchmarks {
				result := testing.Benchmark(benchmark)
				if result.N == 0 {
					must(fmt.Errorf("contender %d failed its test at %s", i+1, w.name))
				}
				micros[i] = append(micros[i], float64(result.NsPerOp())/1e3)
			}
		}
		fmt.Println(row("Scripted, "+w.name, "µs", [][]float64{micros[0], micros[2]}))
		fmt.Println(row("From a cassette file, "+w.name, "µs", [][]float64{micros[1], micros[2]}))
	}
}
