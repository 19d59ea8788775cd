// Command bench measures steptwo beside aimock, go-vcr and a canned net/http
// handler, interleaved in one run, and prints the tables in docs/performance.md,
// and for docs/architecture.md a profile of each workload that misses its goal.
// `make bench` runs it. It reads processes' CPU time from /proc, so it needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"testing"
)

var (
	steptwo  = flag.String("steptwo", "bin/steptwo", "the command to measure")
	aimock   = flag.String("aimock", "internal/bench/node_modules/@copilotkit/aimock/dist/cli.js", "aimock's script")
	rounds   = flag.Int("rounds", 5, "how often to take each figure; the median is shown")
	only     = flag.String("only", "", "measure only the workloads whose names hold this text")
	canned   = flag.String("canned", "", "serve canned replies on this address, and measure nothing")
	profiled = flag.String("profiled", "", "serve the first argument's scenario on this address, and write a CPU profile to the second")
)

func main() {
	log.SetFlags(0)
	testing.Init()
	must(flag.Set("test.benchtime", "300ms"))
	flag.Parse()
	if *canned != "" {
		log.Fatal(serveCanned(*canned))
	}
	if *profiled != "" {
		serveProfiled(*profiled, flag.Arg(0), flag.Arg(1))
		return
	}
	dir, err := os.MkdirTemp("", "steptwo-bench")
	must(err)
	defer os.RemoveAll(dir)

	fmt.Println("| Server | steptwo | aimock | canned net/http | aimock ÷ steptwo | Goal |\n|---|--:|--:|--:|--:|--:|")
	if missed := compareServers(dir); len(missed) > 0 {
		fmt.Println()
		printProfiles(dir, missed)
	}
	fmt.Println("\n| Two-step test in process | steptwo | go-vcr v3 | go-vcr ÷ steptwo |\n|---|--:|--:|--:|")
	compareInProcess(dir)
}

func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func chosen(all []workload) []workload {
	return slices.DeleteFunc(slices.Clone(all), func(w workload) bool { return !strings.Contains(w.name, *only) })
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// ratio is the second contender's median over the first's.
func ratio(samples [][]float64) float64 { return median(samples[1]) / median(samples[0]) }

// row shows each contender's median, and their ratio.
func row(work, unit string, samples [][]float64) string {
	text := "| " + work + " |"
	for _, values := range samples {
		text += fmt.Sprintf(" %.0f %s |", median(values), unit)
	}
	return text + fmt.Sprintf(" %.1fx |", ratio(samples))
}
