package harness

import (
	"slices"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/ledger"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/schema"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// A callLog sets what the tools did beside what the model asked for and what
// the loop answered. It costs nothing until a tool is watched.
type callLog struct {
	mu    sync.Mutex
	tools map[string]Tool
	// orders are in the order of their first calls, and byCall finds them.
	orders []*order
	byCall map[wire.Call]*order
	// latest holds the orders of the last turn that made any.
	latest []*order
	// step is that turn's.
	step int
	runs []*loggedRun
	// troubled is set once the model has made a call that could not succeed,
	// after which a loop may fairly decline to run others.
	troubled bool
}

// An order stands for all calls to one tool with the same arguments. A tool is
// not told its call's id, so the log cannot tell those apart.
type order struct {
	wire.Call
	step  int
	probe scenarios.Probe
	// whole counts the calls in turns that arrived whole, and places says where
	// in a conversation they were.
	whole  int
	places map[[2]int]bool
	// cut is set if the token limit ended the call, and flaw says what else is
	// wrong with its arguments.
	cut  bool
	flaw string
	// doubtful is set if the turn ended in a way that excuses not running it.
	doubtful bool

	runs    []*loggedRun
	answers []answer
}

// An answer is a result that a request gave for an order.
type answer struct {
	step    int
	request *wire.Request
	result  *wire.Part
}

type loggedRun struct {
	ToolRun
	token string
	probe scenarios.Probe
	ended bool
	// step is that of the turn after which it began.
	step int
	// unordered is set for a run that matches no order, and turn then holds
	// those that were latest.
	unordered bool
	turn      []*order
}

func (l *callLog) watch(tool Tool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tools == nil {
		l.tools, l.byCall = map[string]Tool{}, map[wire.Call]*order{}
	}
	l.tools[tool.Name] = tool
}

func (l *callLog) watches(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, ok := l.tools[name]
	return ok
}

func keyOf(call *wire.Part) wire.Call {
	return wire.Call{Name: call.Name, Arguments: call.Text.String()}
}

// observe notes an exchange's results and calls. If there is but one
// conversation, a turn that is served again asks for nothing new.
func (l *callLog) observe(exchange *stub.Exchange, oneConversation bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tools == nil {
		return
	}
	calls, results := exchange.Answers()
	for i, call := range calls {
		if o := l.byCall[keyOf(call)]; o != nil && results[i] != nil {
			o.answers = append(o.answers, answer{exchange.Step, exchange.Request, results[i]})
		}
	}
	turn := exchange.Turn
	if turn == nil || exchange.Request == nil || turn.Count(wire.KindCall) == 0 {
		return
	}
	broken := exchange.Broken || turn.Error != nil || turn.Finish == ""
	l.latest, l.step = nil, exchange.Step
	for i := range turn.Parts {
		if turn.Parts[i].Kind != wire.KindCall {
			continue
		}
		o, index := l.orderFor(&turn.Parts[i], exchange), len(l.latest)
		l.latest = append(l.latest, o)
		o.probe = exchange.Probes[index]
		o.cut = turn.Finish == wire.FinishLength && i == len(turn.Parts)-1
		o.doubtful = o.doubtful || turn.Finish == wire.FinishLength || turn.Finish == wire.FinishRefusal
		l.troubled = l.troubled || o.flaw != "" || o.probe == scenarios.ProbeFails || o.probe == scenarios.ProbeCancel
		if place := [2]int{exchange.Step, index}; !broken && (!oneConversation || !o.places[place]) {
			o.whole, o.places[place] = o.whole+1, true
		}
	}
}

func (l *callLog) orderFor(call *wire.Part, exchange *stub.Exchange) *order {
	key := keyOf(call)
	o := l.byCall[key]
	if o == nil {
		o = &order{Call: key, step: exchange.Step, places: map[[2]int]bool{}, flaw: "are for a tool that was not declared"}
		if tool := exchange.Request.Tool(key.Name); tool != nil && tool.Type != "" {
			o.flaw = ""
		} else if tool != nil {
			o.flaw = flawIn(key.Arguments, tool.Schema)
		}
		l.byCall[key], l.orders = o, append(l.orders, o)
	}
	return o
}

// flawIn completes the sentence "the arguments…", or returns "" for sound ones.
func flawIn(arguments, jsonSchema string) string {
	if ledger.SameArguments(arguments, "{}") {
		arguments = "{}"
	} else if !jsontree.Valid(arguments) {
		return "are not JSON"
	}
	if err := schema.Compile(jsontree.Bytes(jsonSchema)).Validate(jsontree.Bytes(arguments)); err != nil {
		return "break the schema: " + err.Error()
	}
	return ""
}

// begin logs a run, under the order that it carries out if there is one.
func (l *callLog) begin(name, arguments string) *loggedRun {
	l.mu.Lock()
	defer l.mu.Unlock()
	run := &loggedRun{ToolRun: ToolRun{Name: name, Arguments: arguments}, step: l.step}
	l.runs = append(l.runs, run)
	o := l.orderOf(name, arguments)
	if o == nil {
		run.turn, run.token, run.unordered = l.latest, rules.Token(name, arguments), true
		return run
	}
	o.runs, run.probe, run.token = append(o.runs, run), o.probe, rules.Token(name, o.Arguments)
	return run
}

// adoptEarlyRuns gives their orders the runs that began before those were
// known. A recorded turn is read only at its end, by when the loop may be at work.
func (l *callLog) adoptEarlyRuns() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, run := range l.runs {
		if !run.unordered {
			continue
		}
		if o := l.orderOf(run.Name, run.Arguments); o != nil {
			o.runs, run.turn, run.unordered = append(o.runs, run), nil, false
		}
	}
}

// orderOf returns the order that a run carries out, or nil.
func (l *callLog) orderOf(name, arguments string) *order {
	o := l.byCall[wire.Call{Name: name, Arguments: arguments}]
	for _, same := range []func(asked, given string) bool{ledger.SameArguments, onlyAdds} {
		for i := len(l.orders) - 1; i >= 0 && o == nil; i-- {
			if l.orders[i].Name == name && same(l.orders[i].Arguments, arguments) && (l.orders[i].flaw == "" || ledger.SameArguments(l.orders[i].Arguments, arguments)) {
				o = l.orders[i]
			}
		}
	}
	return o
}

// onlyAdds reports whether a tool was given all that the model sent. A typed
// tool's arguments gain defaults and lose nulls on their way through a struct.
func onlyAdds(asked, given string) bool {
	changes, ok := changesIn(asked, given)
	return ok && len(changes) == 0
}

// changesIn lists the model's values that a tool did not get, if both are JSON.
func changesIn(asked, given string) (_ []jsontree.Difference, ok bool) {
	before, err := jsontree.ParseString(asked)
	if err != nil {
		return nil, false
	}
	defer before.Release()
	after, err := jsontree.ParseString(given)
	if err != nil {
		return nil, false
	}
	defer after.Release()
	zeros := []string{"null", `""`, "0", "false", "[]", "{}"}
	return slices.DeleteFunc(jsontree.Compare(before.Root(), after.Root()), func(d jsontree.Difference) bool {
		return d.Old == "" || d.Old == "null" || d.New == "" && slices.Contains(zeros, strings.TrimSpace(d.Old))
	}), true
}

func (l *callLog) end(run *loggedRun, output string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	run.Output, run.Err, run.ended = output, err, true
}

func (l *callLog) snapshot() []ToolRun {
	l.mu.Lock()
	defer l.mu.Unlock()
	runs := make([]ToolRun, len(l.runs))
	for i, run := range l.runs {
		runs[i] = run.ToolRun
	}
	return runs
}
