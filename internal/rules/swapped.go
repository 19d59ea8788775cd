package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/mint"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	resultsCrossed    = newFault("results-crossed", wire.Broken, "each result holds the other call's token or distinctive argument, and not its own")
	subagentMisquoted = newFault("helper-misquoted", wire.Broken, "a sub-agent's result holds another sub-agent's answer, or its own earlier text, in place of its final answer")

	// This is also found by comparing results with recorded ones, and by the call log.
	resultsSwapped = define(Rule{
		ID: "results-swapped", About: aboutCalls, Summary: "gave each result the other call's id",
		Why:   "The request is well-formed, and the model reports one call's answer as the other's. steptwo reports it only when it can tell whose result is whose: by the token in a probe's output, or by an argument that the output repeats.",
		Cause: Dispatcher, Fix: "keep each result with its own call; where calls have no ids, answer in the calls' order, not as tools finish",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{resultsCrossed, subagentMisquoted}, check: checkSwapped,
	})
)

// TokenPrefix begins every probe token.
const TokenPrefix = "steptwo-token-"

// Token returns the mark that a probe tool puts in its result for a call, by
// which the result can be traced to that call whatever id it is given.
func Token(name, arguments string) string {
	return fmt.Sprintf("%s%08x", TokenPrefix, uint32(mint.MixText(mint.MixText(0, name), jsontree.CanonicalArguments(arguments))))
}

// An answer is a call of the prior turn with the result that it was given.
type answer struct {
	call, result *wire.Part
	content      string
	marks        []string
}

// maxSwapped bounds the calls that are compared with each other.
const maxSwapped = 32

func checkSwapped(p *pass) {
	if p.Parent == nil {
		return
	}
	if checkSubagentAnswers(p); p.count > 0 || len(p.Parent.Results) < 2 || slices.ContainsFunc(p.findings, func(f wire.Finding) bool { return Is(f, argumentsChanged) }) {
		return
	}
	answers := p.priorAnswers()
	// Only a result that lacks its own marks can be another call's.
	var suspects []*answer
	for i := range answers {
		if a := &answers[i]; a.findMarks(answers) && !a.marked(a.content) {
			suspects = append(suspects, a)
		}
	}
	owners := make([]*answer, len(suspects))
	for i, a := range suspects {
		if j := slices.IndexFunc(suspects, func(other *answer) bool { return other.marked(a.content) }); j >= 0 {
			owners[i] = suspects[j]
		}
	}
	var rows table
	var first *wire.Part
	for i, a := range suspects {
		// Its own result must in turn be with some other call.
		if owners[i] != nil && slices.Contains(owners, a) {
			rows.add("call", CallLine(a.call))
			rows.add("given", Excerpt(a.content))
			if first == nil {
				first = a.result
			}
		}
	}
	if len(rows.rows) > 2 {
		p.report(violation{fault: resultsCrossed, at: first.At, message: rows.under("turn %d's results are with the wrong calls", p.Parent.Step)})
	}
}

// checkSubagentAnswers follows each sub-agent's answer to its caller. A loop may
// reword an answer, so this fails only if the result holds another of the sub-agents' texts.
func checkSubagentAnswers(p *pass) {
	if d, ok := p.Misquoted(); ok {
		found := violation{fault: subagentMisquoted, at: d.Result.At, fix: "return each sub-agent's last text, to the call that started it"}
		found.message = fmt.Sprintf("the result of a sub-agent's call holds %s\n  call    %s\n  answer  %s\n  given   %s",
			pick(d.Own, "its earlier words, and not its answer", "another sub-agent's answer"), CallLine(d.Call), Excerpt(d.Answer), Excerpt(d.Result.Content()))
		p.report(found)
	}
}

func (p *pass) priorAnswers() []answer {
	answers := make([]answer, 0, min(len(p.Parent.Results), maxSwapped))
	calls := p.pairs().calls
	for i := len(calls) - 1; i >= 0 && len(answers) < cap(answers); i-- {
		if call := calls[i]; call.result.Part != nil && call.result.At >= p.Parent.Results[0].At && call.result.At <= p.Parent.Results[len(p.Parent.Results)-1].At {
			answers = append(answers, answer{call: call.Part, result: call.result.Part, content: call.result.Content()})
		}
	}
	slices.Reverse(answers)
	return answers
}

// findMarks collects what only this call's result should hold, and reports
// whether there is any such thing.
func (a *answer) findMarks(all []answer) bool {
	arguments := a.call.Text.String()
	if strings.Contains(a.content, TokenPrefix) {
		a.marks = []string{Token(a.call.Name, arguments)}
		return true
	}
	doc, err := jsontree.ParseString(arguments)
	if err != nil {
		return false
	}
	defer doc.Release()
	a.collectMarks(doc.Root(), all)
	return len(a.marks) > 0
}

func (a *answer) collectMarks(node jsontree.Node, all []answer) {
	// Short words and numbers turn up in results by chance.
	const shortestWord, shortestNumber, mostMarks = 3, 4, 8
	var mark string
	switch node.Kind() {
	case jsontree.Object:
		for _, value := range node.Members() {
			a.collectMarks(value, all)
		}
	case jsontree.Array:
		for value := range node.Items() {
			a.collectMarks(value, all)
		}
	case jsontree.String:
		mark = node.Str()
	case jsontree.Number:
		if len(node.Raw()) >= shortestNumber {
			mark = node.Raw()
		}
	}
	if len(mark) < shortestWord || len(a.marks) == mostMarks {
		return
	}
	for i := range all {
		if all[i].call != a.call && strings.Contains(all[i].call.Text.Source(), mark) {
			return
		}
	}
	a.marks = append(a.marks, mark)
}

func (a *answer) marked(content string) bool {
	if slices.ContainsFunc(a.marks, func(mark string) bool { return strings.Contains(content, mark) }) {
		return true
	}
	content = strings.ToLower(content)
	return slices.ContainsFunc(a.marks, func(mark string) bool { return strings.Contains(content, strings.ToLower(mark)) })
}
