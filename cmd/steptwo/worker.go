package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/steptwo/steptwo/internal/child"
	"github.com/steptwo/steptwo/internal/proxy"
	"github.com/steptwo/steptwo/internal/secret"
)

func init() { register(newWorker) }

// A worker serves one process of a test runner, one test at a time, so that its
// base URLs never change. It is driven over a pipe, and not by the control API,
// because it reads and writes files and holds real keys.
type worker struct {
	plans map[string]*testPlan
	begun int
	test  atomic.Pointer[test]
	// strays counts the requests that came when no test was under way.
	strays atomic.Int64
}

// A message is a line of stdin. docs/architecture.md has the protocol.
type message struct {
	Do string `json:"do"`
	// Dir and Options are a marker's, and Name is one of its plan's trials, or a tool's.
	Dir       string          `json:"dir"`
	Options   json.RawMessage `json:"options"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
	// Number counts prompts or calls. Run says which test it is about.
	Number int    `json:"number"`
	Run    int    `json:"run"`
	Output string `json:"output"`
	// Error is what a tool or the loop raised. Failed is set if the test failed by itself.
	Error  string `json:"error"`
	Failed bool   `json:"failed"`
	// Python is set by that package, and has advice spelled for it.
	Python bool `json:"python"`
}

func newWorker() *cobra.Command {
	return &cobra.Command{
		Use: "worker [ENV-FILE]", Short: "Serve the Python and Node packages", Example: "  steptwo worker", Hidden: true, Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			// The runner handles Ctrl-C, and then closes the pipe.
			signal.Ignore(os.Interrupt, syscall.SIGPIPE)
			w := &worker{plans: map[string]*testPlan{}}
			// Without the file it is only asked for plans, and needs no port.
			if len(args) == 1 {
				sandbox, err := w.listen(args[0])
				if err != nil {
					return err
				}
				defer sandbox.Close()
			}
			return w.serve(cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

// listen serves the model, and writes the variables that point SDKs at it. They
// go to a file, because Node cannot block on a pipe.
func (w *worker) listen(envFile string) (*child.Sandbox, error) {
	sandbox, err := child.NewSandbox(w, os.Environ())
	if err != nil {
		return nil, err
	}
	sandbox.Env.NameKeys()
	env, _ := json.Marshal(sandbox.Env.Changes(os.Environ()))
	if err := cmp.Or(os.WriteFile(envFile+".new", env, 0o600), os.Rename(envFile+".new", envFile)); err != nil {
		sandbox.Close()
		return nil, err
	}
	return sandbox, nil
}

func (w *worker) serve(in io.Reader, out io.Writer) error {
	defer w.abandon()
	for lines, replies := json.NewDecoder(in), json.NewEncoder(out); ; {
		var m message
		if err := lines.Decode(&m); errors.Is(err, io.EOF) || m.Do == "exit" {
			return nil
		} else if err != nil {
			return err
		}
		reply, err := w.do(&m)
		if err != nil {
			reply = object{"refused": "steptwo: " + secret.Scrub(err.Error())}
		}
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
}

type object = map[string]any

func (w *worker) do(m *message) (any, error) {
	switch m.Do {
	case "strays":
		return object{"strays": w.strays.Swap(0)}, nil
	case "plan":
		plan, err := w.plan(m)
		if err != nil {
			return nil, err
		}
		return object{"names": plan.names()}, nil
	case "begin":
		return w.begin(m)
	}
	t := w.test.Load()
	if t == nil || t.number != m.Run {
		return nil, errors.New("this run's test has ended; take tools and prompts from the run of the test that uses them")
	}
	if m.Do == "finish" {
		w.test.Store(nil)
		return t.finish(m), nil
	}
	return t.do(m)
}

func (m *message) planKey() string { return m.Dir + "\n" + string(m.Options) }

// plan reads a marker's files, in its folder, unless it has them as they are now.
func (w *worker) plan(m *message) (_ *testPlan, err error) {
	key := m.planKey()
	if err = os.Chdir(cmp.Or(m.Dir, ".")); err == nil && (w.plans[key] == nil || w.plans[key].stale(m.Name)) {
		w.plans[key], err = newTestPlan(m.Options)
	}
	return w.plans[key], err
}

func (w *worker) begin(m *message) (any, error) {
	w.abandon()
	plan, err := w.plan(m)
	if err != nil {
		return nil, err
	}
	t, err := plan.begin(m.Name)
	if err != nil {
		return nil, err
	}
	if len(plan.trials) == 1 && len(plan.files) == 1 {
		// A cassette may be large, and seldom has a second test.
		delete(w.plans, m.planKey())
	}
	w.begun++
	t.number = w.begun
	w.test.Store(t)
	return t.describe(), nil
}

// abandon ends a test that its runner never finished.
func (w *worker) abandon() {
	if t := w.test.Swap(nil); t != nil {
		t.finish(&message{Failed: true})
	}
}

// ServeHTTP hands a request to the test that is under way.
func (w *worker) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if t := w.test.Load(); t != nil {
		t.ServeHTTP(out, r)
		return
	}
	w.strays.Add(1)
	proxy.Refuse(out, http.StatusBadRequest, errors.New("a model was called outside a steptwo test, and base URLs are redirected"))
}
