package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const connections = 16

var workloads = []workload{
	{name: "2 KB", size: 2 << 10, conversations: 10000, goal: 3},
	{name: "100 KB", size: 100 << 10, conversations: 800, goal: 8},
	{name: "2 MB", size: 2 << 20, conversations: 48, goal: 10},
	{name: "a reply of 200 deltas", size: 2 << 10, deltas: 200, conversations: 2000, goal: 5},
	{name: "200 steps that grow to 1 MB", size: 2 << 10, rounds: 199, conversations: 4, goal: 10},
}

// contenders returns the command line of each server, with its default
// settings, playing the same turns on the port that replaces PORT.
func contenders(dir string, w workload) [][]string {
	scenario, fixtures := filepath.Join(dir, "weather.json"), filepath.Join(dir, "fixtures.json")
	must(os.WriteFile(scenario, fmt.Appendf(nil, `{"turns":[{"calls":[{"name":"%s","arguments":%s}],"chunk":%d,"repeat":%[5]d},{"text":"%[4]s","chunk":%[3]d}]}`,
		toolName, w.callArguments(), chunkSize, w.finalText(), w.steps()-1), 0o600))
	call := fmt.Sprintf(`{"toolCalls":[{"id":"call_%s","name":"%s","arguments":%s}]}`, againID, toolName, quote(w.callArguments()))
	must(os.WriteFile(fixtures, fmt.Appendf(nil, `{"fixtures":[{"match":{"toolCallId":"call_%s"},"response":{"content":"%s"}},`+
		`{"match":{"toolCallId":"call_%s"},"response":%s},{"match":{"userMessage":"%s"},"response":%[4]s}]}`,
		lastID, w.finalText(), againID, call, question), 0o600))
	self, err := os.Executable()
	must(err)
	return [][]string{
		{*steptwo, "serve", "--addr", "127.0.0.1:PORT", "--scenario", scenario},
		{"node", *aimock, "--port", "PORT", "--fixtures", fixtures, "--chunk-size", strconv.Itoa(chunkSize)},
		{self, "-canned", "127.0.0.1:PORT"},
	}
}

// compareServers returns the workloads whose goals are missed.
func compareServers(dir string) (missed []workload) {
	var starts [3][]float64
	for _, w := range chosen(workloads) {
		var cpu, memory [3][]float64
		for range *rounds {
			for i, command := range contenders(dir, w) {
				s := start(command)
				s.load(w, w.conversations/2) // lets Node compile, and heaps grow
				before := s.cpu()
				s.load(w, w.conversations)
				cpu[i] = append(cpu[i], float64(s.cpu()-before)/1e3/float64(w.steps()*w.conversations))
				memory[i] = append(memory[i], s.peakMegabytes())
				starts[i] = append(starts[i], s.firstAnswer.Seconds()*1e3)
				s.stop(i == 0)
			}
		}
		fmt.Printf("%s %gx |\n", row("CPU per request, "+w.name, "µs", cpu[:]), w.goal)
		fmt.Println(row("Peak memory, "+w.name, "MB", memory[:]), "|")
		if ratio(cpu[:]) < w.goal {
			missed = append(missed, w)
		}
	}
	fmt.Println(row("Start to first answer", "ms", starts[:]), "|")
	return missed
}

// A contender is a server that is being measured.
type contender struct {
	process     *exec.Cmd
	base        string
	client      *http.Client
	firstAnswer time.Duration
	asked       atomic.Int64
}

func start(command []string) *contender {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	must(listener.Close())
	s := &contender{base: "http://127.0.0.1:" + port, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}, Timeout: time.Minute}}
	s.process = exec.Command(command[0])
	for _, argument := range command[1:] {
		s.process.Args = append(s.process.Args, strings.ReplaceAll(argument, "PORT", port))
	}
	first := newTalker(workload{}, s.client, s.base)
	first.body = fmt.Appendf(first.body, `,{"role":"user","content":"%s (0)"}`, question)
	began := time.Now()
	must(s.process.Start())
	for first.send() != nil {
		if time.Since(began) > 10*time.Second {
			s.stop(false)
			log.Panicf("%s did not answer", command)
		}
		time.Sleep(100 * time.Microsecond)
	}
	s.firstAnswer = time.Since(began)
	// steptwo would rightly hold an unfinished conversation against the run.
	if resp, err := s.client.Post(s.base+"/_steptwo/reset", "", nil); err == nil {
		must(resp.Body.Close())
	}
	return s
}

func (s *contender) load(w workload, conversations int) {
	last := s.asked.Load() + int64(conversations)
	defer s.asked.Store(last)
	var group sync.WaitGroup
	for range connections {
		t := newTalker(w, s.client, s.base)
		group.Go(func() {
			for n := s.asked.Add(1); n <= last; n = s.asked.Add(1) {
				if err := t.converse(int(n)); err != nil {
					s.stop(false)
					log.Panicf("%s: %v", s.process.Path, err)
				}
			}
		})
	}
	group.Wait()
}

// cpu returns the time that all of the server's threads have run.
func (s *contender) cpu() (total time.Duration) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.process.Process.Pid))
	must(err)
	for _, thread := range threads {
		if stat, err := os.ReadFile(thread); err == nil {
			nanoseconds, _ := strconv.ParseInt(strings.Fields(string(stat))[0], 10, 64)
			total += time.Duration(nanoseconds)
		}
	}
	return total
}

func (s *contender) peakMegabytes() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	must(err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	must(err)
	return kilobytes / 1024
}

// stop ends the server. With judged set, its exit status must show a pass.
func (s *contender) stop(judged bool) {
	s.client.CloseIdleConnections()
	_ = s.process.Process.Signal(os.Interrupt)
	if err := s.process.Wait(); err != nil && judged {
		log.Panicf("steptwo did not pass the load: %v", err)
	}
}
