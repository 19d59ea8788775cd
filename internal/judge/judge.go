// Package judge takes a run's events and gives its verdict, for live runs,
// replay, recording and offline checks alike. The events are a request, its
// reply, a tool's run and the end of the loop. Nothing else decides whether a
// finding fails, or what a run's outcome is.
package judge

import (
	"fmt"
	"slices"

	"github.com/steptwo/steptwo/internal/cache"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/internal/provider"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// Rules has the fields of stub.Rules, which describes them.
type Rules struct {
	Provider   wire.Provider
	Allow      []string
	Strict     bool
	May        []string
	FinalTools []scenarios.Tool
	MinCache   float64
}

// Resolve checks the names in the rules.
func (r Rules) Resolve() (host wire.Provider, policy rules.Policy, err error) {
	policy, err = rules.NewPolicy(r.Allow, r.May)
	if policy.Strict, policy.MinCache = r.Strict, r.MinCache; !(r.MinCache >= 0 && r.MinCache <= 1) {
		err = fmt.Errorf("the least share to read from the cache is %v: give one from 0 to 1, such as 0.8", r.MinCache)
	}
	for _, tool := range r.FinalTools {
		policy.Final = append(policy.Final, tool.Name)
	}
	if err == nil && len(r.FinalTools) > 0 {
		err = scenarios.Scenario{Name: "final tools", Tools: r.FinalTools, Turns: []scenarios.Turn{{Text: "-"}}}.Validate()
	}
	if err == nil && r.Provider != "" {
		host, err = provider.Parse(string(r.Provider))
	}
	return host, policy, err
}

// Config says what kind of run is judged.
type Config struct {
	Rules
	// Live is set when the stub answers, and Saving when the traffic is on its
	// way to becoming a cassette.
	Live, Saving bool
	// Shared is set when conversations may be different tests', and Optional
	// when scripts need not be played.
	Shared, Optional bool
	// Part is the only part of the loop that is under test, if there is one.
	Part rules.Cause
	// Memory is as for a [conversation.Tree].
	Memory int
}

// A Judge judges one run. Only [Judge.Read] and [Judge.Decode] are safe for concurrent use.
type Judge struct {
	Tree   conversation.Tree
	Calls  rules.CallLog
	Policy rules.Policy
	// Recording is what the recorded replies show, or nil if there are none.
	Recording *rules.Recording

	config   Config
	provider wire.Provider
	recent   jsontree.Recent
	found    findings
	tally    rules.Tally
	// accounts are in the order of their conversations.
	accounts      []cache.Account
	recordedCache cache.Store
	// causes explain whatever else went wrong, and symptom counts only if nothing else does.
	causes, symptom []wire.Finding
	// requests counts all requests, and turns those for a model's turn.
	requests, turns int
	// excused is set once the loop has had a reason to end in an error. astray is
	// set by a failing request that may have been any conversation's next step.
	excused, astray bool
}

// New returns a judge that has seen nothing yet.
func New(config Config) (*Judge, error) {
	provider, policy, err := config.Resolve()
	j := &Judge{Policy: policy, config: config, provider: provider}
	j.Tree = conversation.Tree{Live: config.Live, Memory: config.Memory, Dropped: j.dropped}
	if !config.Live {
		j.Recording = &rules.Recording{}
	}
	return j, err
}

// admit adds findings to a list unless their rules are allowed, and says whether each fails.
func (j *Judge) admit(list []wire.Finding, findings ...wire.Finding) []wire.Finding {
	for _, finding := range findings {
		if !slices.Contains(j.Policy.Allow, finding.Rule) {
			finding.Fails = j.Policy.Strict || finding.Class != wire.Advice
			list = append(list, finding)
		}
	}
	return list
}

// Place finds a request's parent.
func (j *Judge) Place(r *Request) {
	r.Place, r.Recording = j.Tree.Place(r.history), j.Recording
	r.Step = r.Place.Step()
}

// Check runs the rules, once the request's role is settled.
func (j *Judge) Check(r *Request) {
	r.Step = r.Place.Step()
	if m := r.Parent; m != nil {
		r.Prior, r.Echo, r.Results, r.Conversation = m.Turn, m.Echo, m.Results, m.Conversation
		r.reported, r.faulted = slices.Clip(m.Reported), m.Faulted
	}
	j.measure(r)
	// A bad turn stays in the history, so what an earlier step reported is not
	// reported again, though a refusal stands every time. A live loop gets one
	// finding for a mistake that it makes at each step.
	earlier := r.reported
	for _, finding := range rules.Check(r.Case) {
		same := finding.Path
		if j.config.Live && finding.Class != wire.Refused {
			same = string(finding.Class) + finding.Fix
		}
		if key := mint.MixText(mint.MixText(0, finding.Rule), same); finding.Class == wire.Refused || !slices.Contains(earlier, key) {
			r.Findings, r.reported = j.admit(r.Findings, finding), append(r.reported, key)
		}
	}
	const remembered = 64
	r.reported = r.reported[max(0, len(r.reported)-remembered):]
}

// Report adds findings about a request that the rules cannot make from it alone.
func (j *Judge) Report(r *Request, findings ...wire.Finding) {
	for _, finding := range findings {
		// Where the provider takes a broken history, the loop gets nowhere because of that.
		if finding.Step = r.Step; !r.faulted || !rules.Is(finding, rules.RepeatedRequest) {
			r.Findings = j.admit(r.Findings, finding)
		}
	}
}

// Reject reports a finding that leaves the stub with no turn to play.
func (j *Judge) Reject(r *Request, status int, finding wire.Finding) {
	j.Report(r, finding)
	r.Error = &wire.Error{Status: status, Message: "steptwo: " + finding.Rule + ": " + finding.Message}
}

// Malformed reports a request that cannot be read.
func (j *Judge) Malformed(r *Request, status int, err error) {
	finding := rules.MalformedRequest.Finding(0, "%v", err)
	r.Error = &wire.Error{Status: status, Message: err.Error()}
	finding.Provider, finding.Refusal = r.Provider, r.Error
	j.Report(r, finding)
}

// Overrule lets a recording of this very request outrank the refusals that the
// rules expect. People record refusals to test their error handling.
func (j *Judge) Overrule(r *Request, accepted bool) {
	if accepted {
		r.Findings = slices.DeleteFunc(r.Findings, func(f wire.Finding) bool { return f.Class == wire.Refused })
	}
	for i := range r.Findings {
		r.Findings[i].Fails = r.Findings[i].Fails && r.Findings[i].Class != wire.Refused
	}
}

// Reply notes the turn that answers a request, or with nil that it got none.
func (j *Judge) Reply(r *Request, n *conversation.Node) {
	r.Aside, r.Origin = r.Side, originOf(r.Place)
	j.Calls.NoteResults(r.Place)
	if r.Parent != nil && len(r.Results) > 0 && !r.Side {
		j.tally.Note(r.Parent)
		for subagent := range r.FailedSubagents {
			subagent.Told = subagent.Told || r.Failed() || rules.TellsFailure(r.Results)
		}
	}
	j.Tree.Follow(r.Place)
	if n == nil {
		if about := r.About(); r.Side && about != nil && r.Failed() {
			about.Blocked = true
		}
		return
	}
	n.Reported, n.Faulted, n.Damaged = r.reported, r.faulted || r.Failed(), r.Failed()
	n.Full = r.Fills(n)
	j.account(r, n)
	j.Tree.Add(r.Place, n)
	j.bill(r, n)
	j.Calls.NoteCalls(r.Place, n)
	r.Conversation, r.Script = n.Conversation, n.Script
	// A loop may go on after a cancellation or a bad call, and report it at the end.
	// So it may after a failure that its user, and not a retry, has followed up.
	j.excused = j.excused || n.MayAbandon || n.MayStop || n.Repeated || r.Retries != nil && r.Latest != r.Retries.Asked.Latest
}

// StartOver notes that the user's next prompt has come without the conversation that ends at a turn.
func (j *Judge) StartOver(n *conversation.Node) {
	j.excused = j.excused || n.Failed
	j.Tree.End(n)
}

// Cancel notes that the client has called off the turn with this id.
func (j *Judge) Cancel(id string) {
	if n := j.Tree.ByID(id); n != nil && id != "" {
		n.MayAbandon, j.excused = true, true
	}
}

// Close takes a finished exchange into the verdict.
func (j *Judge) Close(r *Request) {
	r.Index = j.requests
	if j.requests++; r.Request != nil {
		j.turns++
	}
	j.found.add(r.Findings...)
	if r.Failed() && r.Prior == nil {
		j.astray = j.astray || r.Request == nil || r.Request.PreviousID != "" || len(r.Request.Results()) > 0
	}
}

// Blame reports something that a driver saw, such as a panic, and that explains
// how the run ended.
func (j *Judge) Blame(finding wire.Finding) {
	if !slices.ContainsFunc(j.causes, func(known wire.Finding) bool { return known.Rule == finding.Rule }) {
		j.causes = j.admit(j.causes, finding)
	}
}

// Suspect reports something that a driver saw, and that any other failure would explain.
func (j *Judge) Suspect(finding wire.Finding) {
	if len(j.symptom) == 0 {
		j.symptom = j.admit(nil, finding)
	}
}

// Requests counts those that have been judged.
func (j *Judge) Requests() int { return j.requests }

// Bytes estimates the memory that the judge holds.
func (j *Judge) Bytes() int { return j.Tree.Bytes() + 1024*len(j.found.list) }
