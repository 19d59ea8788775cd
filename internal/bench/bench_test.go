package main

import (
	"net/http"
	"testing"

	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
)

func BenchmarkWholeTest(b *testing.B) {
	for _, w := range workloads[:2] {
		for i, benchmark := range inProcess(b.TempDir(), w) {
			b.Run([]string{"scripted", "cassette", "go-vcr"}[i]+"/"+w.name, benchmark)
		}
	}
}

// BenchmarkConversation is the server's workload without its sockets, for profiling.
func BenchmarkConversation(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) { overlap(b, w, min(connections, w.conversations)) })
	}
	b.Run("500 at once", func(b *testing.B) { overlap(b, workloads[0], 500) })
}

// overlap keeps so many conversations waiting for their second step.
func overlap(b *testing.B, w workload, waiting int) {
	s, err := stub.New(stub.Config{Memory: 6 << 20, Scenarios: []scenarios.Scenario{{Turns: []scenarios.Turn{
		{Calls: []scenarios.Call{{Name: toolName, Arguments: w.callArguments()}}, Chunk: chunkSize, Repeat: w.steps() - 1},
		{Text: w.finalText(), Chunk: chunkSize},
	}}}})
	must(err)
	talkers := make([]*talker, waiting)
	for i := range talkers {
		talkers[i] = newTalker(w, &http.Client{Transport: s}, openAI)
		must(talkers[i].open(i))
	}
	b.ReportAllocs()
	for n := waiting; b.Loop(); n++ {
		must(talkers[n%waiting].finish())
		must(talkers[n%waiting].open(n))
	}
	for _, talk := range talkers {
		must(talk.finish())
	}
	if verdict := s.Verdict(); verdict.Outcome != stub.Pass {
		b.Fatal(verdict)
	}
}
