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
		b.Run(w.name, func(b *testing.B) {
			s, err := stub.New(stub.Config{Memory: 8 << 20, Scenarios: []scenarios.Scenario{{Turns: []scenarios.Turn{
				{Calls: []scenarios.Call{{Name: toolName, Arguments: w.callArguments()}}, Chunk: chunkSize},
				{Text: w.finalText(), Chunk: chunkSize},
			}}}})
			must(err)
			talk := newTalker(w, &http.Client{Transport: s}, openAI)
			b.ReportAllocs()
			for n := 0; b.Loop(); n++ {
				must(talk.converse(n))
			}
			if verdict := s.Verdict(); verdict.Outcome != stub.Pass {
				b.Fatal(verdict)
			}
		})
	}
}
