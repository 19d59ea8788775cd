package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/engine"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/proxy"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

func init() { register(newRecordCommand) }

type recorder struct {
	recordFlags
	rule      ruleFlags
	values    valueFlag
	out, addr string
	extend    bool
}

// recordFlags say where requests are relayed, and how a cassette is written.
type recordFlags struct {
	upstream               string
	texts, patterns, names []string
	synthetic              bool
}

func (r *recordFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&r.upstream, "upstream", "", "relay every request to this base `URL`")
	flags.StringArrayVar(&r.texts, "redact", nil, "also remove this `TEXT` (repeatable)")
	flags.StringArrayVar(&r.patterns, "redact-pattern", nil, "also remove what this `REGEXP` matches, or its first group (repeatable)")
	flags.StringArrayVar(&r.names, "redact-field", nil, "also remove the value of the header, query parameter or body field with this `NAME` (repeatable)")
	flags.BoolVar(&r.synthetic, "synthetic", false, "label the cassette as not from a real provider")
}

func (r *recordFlags) recorder(path string) (*cassettes.Recorder, error) {
	file := &cassettes.Recorder{Path: path, Synthetic: r.synthetic}
	for _, text := range r.texts {
		file.Redactions = append(file.Redactions, cassettes.Redaction{Text: text})
	}
	for _, name := range r.names {
		file.Redactions = append(file.Redactions, cassettes.Redaction{Name: name})
	}
	for _, source := range r.patterns {
		pattern, err := regexp.Compile(source)
		if err != nil {
			return nil, fmt.Errorf("--redact-pattern: %w", err)
		}
		file.Redactions = append(file.Redactions, cassettes.Redaction{Pattern: pattern})
	}
	return file, nil
}

func newRecordCommand() *cobra.Command {
	var r recorder
	cmd := &cobra.Command{
		Use:   "record --out FILE [flags] [-- COMMAND [ARG]...]",
		Short: "Record an agent's traffic with its real provider, without the keys",
		Long: `Relay requests to their provider, judge them, and save the exchanges as a cassette with no
credential in it. With a command, point its SDKs at the proxy and stop when it exits. Without
one, print the proxy's address and stop on Ctrl-C.

Without --upstream, a request goes to the base URL in your environment, or else to its API's
owner if the key is of that provider's form. For Bedrock use an API key: a SigV4 signature
covers the host, so it cannot pass through a proxy.`,
		Example: `  steptwo record --out testdata/weather.yaml -- python agent.py
  steptwo record --out groq.yaml --upstream https://api.groq.com/openai/v1 --addr 127.0.0.1:7222`,
		RunE: r.run,
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&r.out, "out", "", "write the cassette to `FILE`")
	flags.StringVar(&r.addr, "addr", "127.0.0.1:0", "listen on this loopback `HOST:PORT`; port 0 picks a free one")
	flags.BoolVar(&r.extend, "extend", false, "replay the requests that the cassette holds, and relay only the rest")
	r.values.add(cmd)
	r.add(cmd)
	r.rule.add(cmd)
	return cmd
}

func (r *recorder) run(cmd *cobra.Command, argv []string) error {
	config, file, err := r.configure(cmd)
	if err != nil {
		return err
	}
	var logging sync.Mutex
	config.OnExchange = func(exchange stub.Exchange) {
		logging.Lock()
		defer logging.Unlock()
		logRecorded(cmd.ErrOrStderr(), &exchange)
	}
	mode := engine.Overwrite
	if r.extend {
		mode = engine.Extend
	}
	recording, err := engine.Record(config, file, mode)
	if err != nil {
		return err
	}
	if _, err := os.Stat(r.out + ".partial"); err == nil {
		complain(cmd, fmt.Errorf("%s.partial holds another recording, killed or under way; it is left as it is", r.out))
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	relay, err := proxy.Start(proxy.Config{
		Addr: r.addr, Upstream: r.upstream, Transport: recording, Env: os.Environ(),
		OnError: func(err error) {
			logging.Lock()
			defer logging.Unlock()
			complain(cmd, err)
		},
	})
	if err != nil {
		return err
	}
	// The recording closes first, so that it leaves out replies that are under
	// way, instead of keeping them as broken.
	defer relay.Close()

	if len(argv) == 0 {
		fmt.Fprintln(cmd.OutOrStdout(), "listening on", relay.URL)
		<-ctx.Done()
		return r.save(cmd, recording, nil)
	}
	exit := child.Attend(ctx, argv, relay.Env(), os.Stdout, term.IsTerminal(int(os.Stdin.Fd())))
	if _, unstarted := errors.AsType[*child.StartError](exit); unstarted {
		return exit
	}
	if interrupted(ctx) { // even if the command took it well, and exited with 0
		exit = errors.New("the command was interrupted")
	} else if exit != nil {
		exit = fmt.Errorf("the command failed (%w)", exit)
	}
	return r.save(cmd, recording, exit)
}

// interrupted waits a moment, since Ctrl-C may end the command before it reaches us.
func interrupted(ctx context.Context) bool {
	select {
	case <-ctx.Done():
		return true
	case <-time.After(50 * time.Millisecond):
		return false
	}
}

func (r *recorder) configure(cmd *cobra.Command) (engine.Config, *cassettes.Recorder, error) {
	// Exchanges are logged as they come, so nothing reads the transcript.
	config := engine.Config{Memory: 1, Values: r.values}
	if r.out == "" {
		return config, nil, errors.New("give the cassette's path with --out FILE")
	}
	by, err := r.rule.rules()
	if err != nil {
		return config, nil, err
	}
	config.Rules = projectOf(cmd).rulesFor(cmd, r.out, by)
	file, err := r.recorder(r.out)
	return config, file, err
}

// save writes the cassette. exit says how the command ended, unless it ended well.
func (r *recorder) save(cmd *cobra.Command, recording *engine.Recording, exit error) error {
	var err error
	if _, missing := os.Stat(r.out); exit != nil && missing == nil {
		// Such a command has recorded only part of what the old cassette holds.
		var aside string
		if aside, err = recording.SetAside(); err == nil {
			complain(cmd, fmt.Errorf("%w, so %s was kept; this run is in %s", exit, r.out, aside))
			return errFailed
		}
	} else {
		err = recording.Close()
	}
	if _, rejected := errors.AsType[*engine.RejectedError](err); rejected {
		complain(cmd, err)
		return errFailed
	}
	if exit != nil {
		complain(cmd, exit)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "recorded %s in %s\n", rules.Count(recording.Engine.Verdict(rules.Ending{}).Requests, "exchange"), phrase.Printable(r.out))
	fmt.Fprintln(cmd.ErrOrStderr(), "removed", recording.Removed())
	for _, note := range recording.Notes() {
		fmt.Fprintln(cmd.ErrOrStderr(), phrase.Printable(note))
	}
	if exit != nil {
		return errFailed
	}
	return nil
}

// logRecorded is given only scrubbed exchanges.
func logRecorded(w io.Writer, exchange *stub.Exchange) {
	line := fmt.Sprintf("%s %s %d", exchange.Method, exchange.Path, exchange.Status)
	if exchange.Turn != nil && exchange.Turn.Count(wire.KindCall) > 0 {
		line += ", " + rules.Count(exchange.Turn.Count(wire.KindCall), "call")
	}
	fmt.Fprintln(w, "steptwo:", phrase.Printable(line))
	for _, finding := range exchange.Findings {
		fmt.Fprintln(w, finding)
	}
}
