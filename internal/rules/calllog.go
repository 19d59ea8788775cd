package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/internal/schema"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A CallLog compares the tools' runs with the model's calls and the results that
// the loop sent. It costs nothing until a tool is watched.
type CallLog struct {
	// Runs lists the tools' runs, in the order in which they began.
	Runs []*ToolRun

	// watched holds each probe's schema, and "" for a tool of the loop's own.
	watched map[string]string
	// aliases holds the names under which a loop declares the probes.
	aliases map[string]string
	// wrappers holds the tools through which a loop reaches probes that it does not declare.
	wrappers map[string]probe.Wrapper
	// calls are in the order in which they were first made, and byContent finds them.
	calls     []*loggedCall
	byContent map[wire.Call]*loggedCall
	// latest holds the calls of the last turn that made any, and step is that turn's.
	latest []*loggedCall
	step   int
	// troubled is set once the model has made a call that could not succeed,
	// after which a loop may fairly decline to run others.
	troubled bool
}

// A loggedCall stands for all calls to one tool with the same arguments. A tool
// is not told its call's id, so the log cannot tell those apart.
type loggedCall struct {
	wire.Call
	step  int
	probe scenarios.Probe
	// whole counts the calls in turns whose streams did not break, and uncut those of them that the token limit did not cut.
	whole, uncut int
	// cut is set if the token limit ended any of them, and flaw says what else is
	// wrong with its arguments.
	cut  bool
	flaw string
	// doubtful is set if the turn ended in a way that excuses not running it,
	// and mayTrim if its result may be shortened.
	doubtful, mayTrim bool
	// declinable is set if the loop may answer it without running it.
	declinable bool
	// interrupted is set if the loop was stopped during the turn's calls, and so may run them again.
	interrupted bool

	// edited is a run with other arguments that seems to be this call's.
	runs    []*ToolRun
	edited  *ToolRun
	answers []loggedAnswer
}

// A loggedAnswer is a result that a request gave for a call.
type loggedAnswer struct {
	step    int
	request *wire.Request
	result  *wire.Part
	// begun counts the log's runs by then, and asked the whole turns that had made the call.
	begun, asked int
}

// A ToolRun is one run of a watched tool.
type ToolRun struct {
	// Index is its place in the log.
	Index           int
	Name, Arguments string
	// Token marks a probe's output, and Probe is how the scenario wants the tool to behave.
	Token string
	Probe scenarios.Probe
	// Output and Err are what the tool returned, once Ended is set. Image is
	// set if it returned one beside its text.
	Output       string
	Err          error
	Ended, Image bool

	// step is that of the turn after which it began. If the run matches no
	// call, stray is set and turn holds that turn's calls.
	step  int
	stray bool
	turn  []*loggedCall
}

// Watch has a tool's calls logged. probeSchema is empty for a tool of the loop's own.
func (l *CallLog) Watch(name, probeSchema string) {
	if l.watched == nil {
		l.watched, l.aliases, l.byContent = map[string]string{}, map[string]string{}, map[wire.Call]*loggedCall{}
	}
	l.watched[name] = probeSchema
}

// WatchProbe has a probe's calls logged under the name that a request gives it.
func (l *CallLog) WatchProbe(declared string, tool *probe.Tool) {
	l.Watch(declared, tool.Schema)
	l.aliases[tool.Name] = declared
}

// WatchWrapper has a tool's calls logged as calls to the probes that they name.
func (l *CallLog) WatchWrapper(name string, wrapper probe.Wrapper) {
	if l.Watch(name, ""); l.wrappers == nil {
		l.wrappers = map[string]probe.Wrapper{}
	}
	l.wrappers[name] = wrapper
}

// Schema returns a watched probe's, or "".
func (l *CallLog) Schema(name string) string { return l.watched[name] }

// Watches reports whether a tool's runs are logged, and so obey a scenario's probes.
func (l *CallLog) Watches(name string) bool {
	_, ok := l.watched[name]
	return ok
}

// Undeclined returns a skip if a scenario meant a call to be declined, and it ran over MCP.
// In process a probe can play the user's refusal, but an MCP server gets a call only once it is approved.
func (l *CallLog) Undeclined() Skip {
	const unlock = "have the loop declare probe_delete, and refuse to approve it"
	for _, c := range l.calls {
		switch {
		case c.probe != scenarios.ProbeDecline || len(c.runs) == 0 || len(l.aliases) == 0:
		case probe.Named(c.Name) == probe.Guarded:
			return Skipf(unlock, "the loop ran %s without approval, so declining a call was not tested", probe.Guarded.Name)
		default:
			return Skipf(unlock, "the loop does not declare %s, so declining a call was not tested", probe.Guarded.Name)
		}
	}
	return Skip{}
}

func (l *CallLog) isProbe(name string) bool { return l.watched[name] != "" }

// contentOf returns what a call asks to be run. That is a probe, if the call only wraps one.
func (l *CallLog) contentOf(call *wire.Part) wire.Call {
	if wrapper, ok := l.wrappers[call.Name]; ok {
		if tool, arguments := wrapper.Unwrap(call.Text.String()); tool != nil {
			name := cmp.Or(l.aliases[tool.Name], tool.Name)
			l.WatchProbe(name, tool)
			return wire.Call{Name: name, Arguments: arguments}
		}
	}
	return wire.Call{Name: call.Name, Arguments: jsontree.OrEmptyObject(call.Text.String())}
}

// NoteResults logs the results that a step gives.
func (l *CallLog) NoteResults(p *conversation.Place) {
	if l.watched == nil || p.Parent == nil || p.Side {
		return
	}
	calls, results := conversation.Answers(p.Parent.Turn.Parts, p.Parent.Results)
	for i, call := range calls {
		c := l.byContent[l.contentOf(call)]
		if c != nil && p.Parent.Shown == conversation.Quoted && len(c.runs) > 0 && strings.Contains(c.runs[0].Output, TokenPrefix) && !p.Mentions(c.runs[0].Token) {
			// A text protocol has left the tool's output out of its text.
			results[i] = &wire.Part{Kind: wire.KindResult}
		}
		if c != nil && results[i] != nil && !results[i].Async {
			c.answers = append(c.answers, loggedAnswer{p.Step(), p.Request, results[i], len(l.Runs), c.whole})
		}
	}
}

// NoteCalls logs the calls of the turn that answers a request.
func (l *CallLog) NoteCalls(p *conversation.Place, n *conversation.Node) {
	turn := n.Turn
	if l.watched == nil || n.Final || turn.Count(wire.KindCall) == 0 {
		return
	}
	l.latest, l.step = nil, n.Step
	for i := range turn.Parts {
		if turn.Parts[i].Kind != wire.KindCall {
			continue
		}
		c := l.callFor(&turn.Parts[i], p)
		if len(l.latest) < len(n.Calls) {
			c.probe = n.Calls[len(l.latest)].Probe
		}
		l.latest = append(l.latest, c)
		cut := turn.Finish == wire.FinishLength && i == len(turn.Parts)-1
		c.cut, c.mayTrim = c.cut || cut, n.MayTrim
		// A loop may refuse a model that is going round in circles.
		c.declinable = c.declinable || c.probe == scenarios.ProbeDecline || n.Repeated && c.whole > 0
		c.doubtful = c.doubtful || turn.Finish == wire.FinishLength || turn.Finish == wire.FinishRefusal
		c.interrupted = c.interrupted || slices.ContainsFunc(n.Calls, func(call *scenarios.Call) bool { return call.Probe.Interrupts() })
		l.troubled = l.troubled || c.flaw != "" || c.probe == scenarios.ProbeFails || c.probe.Stops()
		// A reply that is sent again, since the first never arrived, asks for nothing new.
		if !n.Failed && turn.Finish != "" && (c.whole == 0 || p.Replaces == nil || !p.Replaces.Lost) {
			if c.whole++; !cut {
				c.uncut++
			}
		}
	}
	// While recording, a turn is logged only when its stream ends, and the loop may have begun a tool by then.
	for _, run := range l.Runs {
		if run.stray && n.Recorded {
			l.attach(run)
		}
	}
}

func (l *CallLog) callFor(call *wire.Part, p *conversation.Place) *loggedCall {
	key := l.contentOf(call)
	c := l.byContent[key]
	if c == nil {
		c = &loggedCall{Call: key, step: p.Step(), flaw: "are for a tool that was not declared"}
		if key.Name != call.Name {
			c.flaw = ArgumentsFlaw(key.Arguments, l.watched[key.Name])
		} else if tool := p.Request.Tool(key.Name); tool != nil && tool.Type != "" || tool == nil && hasMembers(p.Request) {
			c.flaw = ""
		} else if tool != nil {
			c.flaw = ArgumentsFlaw(key.Arguments, tool.Schema)
		}
		l.byContent[key], l.calls = c, append(l.calls, c)
	}
	return c
}

// ArgumentsFlaw completes the sentence "the arguments…", or returns "" for valid ones.
func ArgumentsFlaw(arguments, jsonSchema string) string {
	if arguments = jsontree.OrEmptyObject(arguments); !jsontree.Valid(arguments) {
		return "are not JSON"
	}
	if err := schema.Compile(jsontree.Bytes(jsonSchema)).Validate(jsontree.Bytes(arguments)); err != nil {
		return "break the schema: " + err.Error()
	}
	return ""
}

// Begin logs a run, under the call that it carries out if there is one.
func (l *CallLog) Begin(name, arguments string) *ToolRun {
	name = cmp.Or(l.aliases[name], name)
	run := &ToolRun{Index: len(l.Runs), Name: name, Arguments: arguments, Token: Token(name, arguments), step: l.step, stray: true, turn: l.latest}
	if c := l.attach(run); c != nil {
		if run.Token = Token(name, c.Arguments); len(c.runs) == 1 || !c.probe.Interrupts() {
			run.Probe = c.probe
		}
	} else if c := l.nearest(run); c != nil {
		run.Probe, c.edited = c.probe, run
	}
	l.Runs = append(l.Runs, run)
	return run
}

// nearest returns the call of the latest turn that a run with edited arguments
// most likely carries out: the one that has most of its texts.
func (l *CallLog) nearest(run *ToolRun) (best *loggedCall) {
	top := -1
	for _, c := range l.latest {
		values := jsontree.Strings(c.Arguments)
		kept := slices.DeleteFunc(values, func(value string) bool {
			return !strings.Contains(strings.ToLower(run.Arguments), strings.ToLower(value))
		})
		if size := len(strings.Join(kept, "")); c.Name == run.Name && len(c.runs) == 0 && c.edited == nil && size > top {
			best, top = c, size
		}
	}
	return best
}

// attach gives a run to the call that it carries out, and returns that or nil.
func (l *CallLog) attach(run *ToolRun) *loggedCall {
	c := l.byContent[wire.Call{Name: run.Name, Arguments: run.Arguments}]
	for _, exactly := range []bool{true, false} {
		for i := len(l.calls) - 1; i >= 0 && c == nil; i-- {
			if made := l.calls[i]; made.Name != run.Name {
				continue
			} else if changes, ok := lostValues(made.Arguments, run.Arguments); jsontree.SameArguments(made.Arguments, run.Arguments) || !exactly && made.flaw == "" && ok && len(changes) == 0 {
				c = made
			}
		}
	}
	if c != nil {
		c.runs, run.stray, run.turn = append(c.runs, run), false, nil
	}
	return c
}

// lostValues lists the model's values that a tool did not get, if both are JSON.
// A typed tool's arguments gain defaults and lose nulls on their way through a struct.
func lostValues(asked, given string) (_ []jsontree.Difference, ok bool) {
	differences, ok := jsontree.CompareArguments(asked, given)
	zeros := []string{"null", `""`, "0", "false", "[]", "{}"}
	return slices.DeleteFunc(differences, func(d jsontree.Difference) bool {
		return d.Old == "" || d.Old == "null" || d.New == "" && slices.Contains(zeros, strings.TrimSpace(d.Old))
	}), ok
}
