package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/play"
	"github.com/steptwo/steptwo/internal/server"
	"github.com/steptwo/steptwo/scenarios"
)

func init() { register(newServe) }

type serveCommand struct {
	rules  ruleFlags
	play   playFlags
	output outputFlags

	addr       string
	megabytes  int
	faultKinds []string
	config     server.Config
}

func newServe() *cobra.Command {
	s := &serveCommand{}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve a model over HTTP, and judge what is sent to it",
		Long: `Serve plays scenarios and cassettes to any client; with none, it checks each request and
answers in text. Tests can create isolated runs through the control API under /_steptwo/,
where a page also shows each conversation. On Ctrl-C or SIGTERM it prints the verdict
and exits by it.`,
		Example: `  steptwo serve --scenario parallel --tool get_weather
  steptwo serve --addr 127.0.0.1:0 --scenario testdata/scenarios --cassette testdata/cassettes`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd) },
	}
	s.rules.add(cmd)
	s.play.add(cmd)
	s.output.add(cmd)
	flags, config := cmd.Flags(), &s.config
	flags.StringVar(&s.addr, "addr", "127.0.0.1:7222", "listen on `HOST:PORT`; port 0 picks a free one")
	flags.Float64Var(&config.Stub.Faults.Rate, "fault-rate", 0, "fail this `SHARE` of requests at random, from 0 to 1")
	flags.Uint64Var(&config.Stub.Faults.Seed, "fault-seed", 0, "the `NUMBER` that decides which requests fail")
	flags.StringSliceVar(&s.faultKinds, "fault-kind", nil, "fail only in this way: `KIND` is 429, 500, 529 or drop (repeatable)")
	flags.IntVar(&s.megabytes, "memory", server.DefaultMemory>>20, "keep about this many `MB` of conversations, and as much again for isolated runs")
	flags.IntVar(&config.MaxRuns, "max-runs", server.DefaultMaxRuns, "keep at most `N` isolated runs")
	flags.StringVar(&config.Token, "token", "", "the `TOKEN` that the control API demands (default: $STEPTWO_TOKEN, or a new one if not on loopback)")
	flags.StringSliceVar(&config.AllowOrigins, "allow-origin", nil, "let web pages from this `ORIGIN` use the server (repeatable)")
	flags.StringSliceVar(&config.AllowHosts, "allow-host", nil, "also answer to this host `NAME` (repeatable)")
	flags.BoolVarP(&config.Quiet, "quiet", "q", false, "do not log requests")
	return cmd
}

// configure completes the configuration from the flags.
func (s *serveCommand) configure() (err error) {
	config := &s.config
	if s.megabytes < 1 || s.megabytes > 1<<20 || config.MaxRuns < 1 {
		return errors.New("--memory must be from 1 to 1048576, and --max-runs at least 1")
	}
	config.Stub.Memory, config.Stub.Recut, config.Stub.Pace = s.megabytes<<20, s.play.recut, s.play.pace
	config.Stub.ContextWindow, config.Stub.Values = s.play.window, s.play.values
	config.Tools, config.CassettePaths = s.play.tools, s.play.cassettes
	config.Token = cmp.Or(config.Token, os.Getenv("STEPTWO_TOKEN"))
	for _, kind := range s.faultKinds {
		config.Stub.Faults.Kinds = append(config.Stub.Faults.Kinds, play.Fault(kind))
	}
	for _, source := range s.play.scenarios {
		_, notBuiltIn := scenarios.Named(source)
		if _, missing := os.Stat(source); notBuiltIn != nil && missing == nil {
			config.ScenarioPaths = append(config.ScenarioPaths, source)
			continue
		}
		loaded, err := s.play.loadScenarios(source, config.Log)
		if err != nil {
			return err
		}
		config.Stub.Scenarios = append(config.Stub.Scenarios, loaded...)
	}
	config.Stub.Rules, err = s.rules.rules()
	return err
}

func (s *serveCommand) run(cmd *cobra.Command) error {
	s.config.Log = cmd.ErrOrStderr()
	if err := s.configure(); err != nil {
		return err
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	// A parent that has read the first line and closed the pipe must not end the server.
	signal.Ignore(syscall.SIGPIPE)
	listener, err := net.Listen("tcp", s.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another --addr, or port 0 for any free one", err)
	}
	defer listener.Close()
	s.config.Exposed = !server.IsLoopback(listener.Addr())
	// The live heap is small, so it is collected less often. The user's own setting wins.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	srv, err := server.New(s.config)
	if err != nil {
		return err
	}
	defer srv.Close()
	out, err := s.output.open(cmd)
	if err != nil {
		return err
	}
	limitMemory(s.config.Stub.Memory)

	baseURL := "http://" + listener.Addr().String()
	fmt.Fprintln(cmd.OutOrStdout(), "listening on", baseURL)
	if token := srv.Token(); token != s.config.Token {
		fmt.Fprintf(cmd.ErrOrStderr(), "other machines can reach this address, so the control API needs the token %s\nthe page is at %s/_steptwo/#token=%s\n", token, baseURL, url.QueryEscape(token))
	} else if !s.config.Quiet {
		fmt.Fprintf(cmd.ErrOrStderr(), "the page is at %s/_steptwo/\n", baseURL)
	}
	err = srv.Serve(ctx, listener)
	// From here a second signal ends the process, should its output be stuck.
	stop()
	srv.Close()
	for _, result := range srv.Results() {
		err = cmp.Or(err, out.Add(result))
	}
	return out.finish(err)
}

// limitMemory has garbage collected before large bodies add up, unless the user
// has set a limit. What the served files take comes on top, or with large
// cassettes the collector would never rest.
func limitMemory(forConversations int) {
	const forBodies = 256 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		var loaded runtime.MemStats
		runtime.ReadMemStats(&loaded)
		debug.SetMemoryLimit(forBodies + 4*int64(forConversations) + 2*int64(loaded.HeapAlloc))
	}
}
