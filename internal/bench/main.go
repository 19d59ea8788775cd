// Command bench measures steptwo beside aimock, go-vcr and a canned net/http
// handler, interleaved in one run, and prints the table in docs/performance.md.
// `make bench` runs it. It reads processes' CPU time from /proc, so it needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	steptwo = flag.String("steptwo", "bin/steptwo", "the command to measure")
	aimock  = flag.String("aimock", "internal/bench/node_modules/@copilotkit/aimock/dist/cli.js", "aimock's script")
	rounds  = flag.Int("rounds", 5, "how often to take each figure; the median is shown")
	only    = flag.String("only", "", "measure only the workloads whose names hold this text")
	canned  = flag.String("canned", "", "serve canned replies on this address, and measure nothing")
)

func main() {
	log.SetFlags(0)
	testing.Init()
	must(flag.Set("test.benchtime", "300ms"))
	flag.Parse()
	if *canned != "" {
		log.Fatal(serveCanned(*canned))
	}
	dir, err := os.MkdirTemp("", "steptwo-bench")
	must(err)
	defer os.RemoveAll(dir)

	fmt.Println("| Server | steptwo | aimock | canned net/http | aimock ÷ steptwo |\n|---|--:|--:|--:|--:|")
	compareServers(dir)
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

// printRow shows each contender's median, and the second's ratio to the first.
func printRow(work, unit string, samples [][]float64) {
	fmt.Printf("| %s |", work)
	for _, values := range samples {
		decimals := 0
		if median(values) < 100 {
			decimals = 1
		}
		fmt.Printf(" %s %s |", strconv.FormatFloat(median(values), 'f', decimals, 64), unit)
	}
	fmt.Printf(" %.1fx |\n", median(samples[1])/median(samples[0]))
}
