package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/server"
)

// serveProfiled is `steptwo serve` with a CPU profile, for which the command has no flag.
func serveProfiled(address, scenario, profile string) {
	debug.SetGCPercent(200)
	s, err := server.New(server.Config{ScenarioPaths: []string{scenario}, Log: io.Discard})
	must(err)
	listener, err := net.Listen("tcp", address)
	must(err)
	file, err := os.Create(profile)
	must(err)
	must(pprof.StartCPUProfile(file))
	defer pprof.StopCPUProfile()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	must(s.Serve(ctx, listener))
}

// stages are the functions under which a request's time is spent. None calls another.
var stages = []struct {
	name      string
	functions []string
}{
	{"Reading the body", []string{"engine.readBody"}},
	{"Scanning its JSON", []string{"jsontree.(*Recent).Parse"}},
	{"Decoding it", []string{"openaichat.codec.DecodeRequest"}},
	{"Hashing the history, and finding the parent", []string{"conversation.read", "judge.(*Judge).Place"}},
	{"The prompt cache", []string{"judge.(*Judge).measure"}},
	{"All rules", []string{"rules.Check"}},
	{"Building, filing and encoding the turn", []string{"play.(*Player).reply", "judge.(*Judge).Reply", "engine.(*Engine).encode"}},
	{"Collecting garbage", []string{"runtime.gcBgMarkWorker"}},
}

// sharesOf profiles a workload, and returns the percentage of each function with all that it calls.
func sharesOf(dir string, w workload) map[string]float64 {
	self, err := os.Executable()
	must(err)
	command, profile := contenders(dir, w)[0], filepath.Join(dir, "cpu.profile")
	s := start([]string{self, "-profiled", "127.0.0.1:PORT", command[len(command)-1], profile})
	s.load(w, 10*w.conversations)
	s.stop(true)
	top, err := exec.Command("go", "tool", "pprof", "-top", "-cum", "-nodefraction", "0", self, profile).Output()
	must(err)
	shares := map[string]float64{}
	for line := range strings.Lines(string(top)) {
		if fields := strings.Fields(line); len(fields) >= 6 {
			shares[filepath.Base(fields[5])], _ = strconv.ParseFloat(strings.TrimSuffix(fields[4], "%"), 64)
		}
	}
	return shares
}

// printProfiles says where the server's time goes in each of some workloads.
func printProfiles(dir string, list []workload) {
	rows := []string{"| Share of the server's CPU |", "|---|"}
	for _, stage := range stages {
		rows = append(rows, "| "+stage.name+" |")
	}
	rows = append(rows, "| The rest: net/http, sockets, the scheduler and the log |")
	for _, w := range list {
		shares, rest := sharesOf(dir, w), 100.0
		rows[0], rows[1] = rows[0]+" "+w.name+" |", rows[1]+"--:|"
		for i, stage := range stages {
			share := 0.0
			for _, function := range stage.functions {
				share += shares[function]
			}
			rows[i+2], rest = rows[i+2]+fmt.Sprintf(" %.0f%% |", share), rest-share
		}
		rows[len(rows)-1] += fmt.Sprintf(" %.0f%% |", rest)
	}
	fmt.Println(strings.Join(rows, "\n"))
}
