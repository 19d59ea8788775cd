package conversation

import (
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A delegation is a sub-agent's conversation: the place of the call that
// started it, and the texts that it has said.
type delegation struct {
	caller *Node
	call   int
	said   []string
	done   bool
}

// maxDelegations bounds the sub-agents of one turn, and the texts of each, that are followed.
const maxDelegations = 32

// Delegated reports whether a turn is a sub-agent's.
func (n *Node) Delegated() bool { return n.delegation != nil }

func (n *Node) caller() *Node {
	if n.delegation == nil {
		return nil
	}
	return n.delegation.caller
}

func (d *delegation) note(n *Node) {
	text := n.Turn.Text()
	kept := text != "" && len(d.said) < maxDelegations
	if kept {
		d.said = append(d.said, text)
	}
	d.done = kept && n.Finished()
}

// A taskArgument is an argument that could be a sub-agent's task, with its longest word
// and the place of its call.
type taskArgument struct {
	value, word string
	call        int
}

// taskArgumentsOf returns those of a turn, longest first. A value that its own prompt holds is left out.
func taskArgumentsOf(n *Node) []taskArgument {
	if n.taskArguments != nil {
		return n.taskArguments
	}
	n.taskArguments = []taskArgument{}
	for i, call := range n.Turn.Calls() {
		for _, value := range jsontree.Strings(call.Arguments) {
			if word := longestWord(value); word != "" && count(n.task, value) == 0 && (count(n.task, word) == 0 || !passageOf(n.task).holdsText(value)) {
				n.taskArguments = append(n.taskArguments, taskArgument{value, word, i})
			}
		}
	}
	slices.SortStableFunc(n.taskArguments, func(a, b taskArgument) int { return len(b.value) - len(a.value) })
	return n.taskArguments
}

// delegatedBy returns the place of the turn's call whose argument a prompt
// holds, or -1. A short argument, such as a city, may be in any prompt by
// chance, so it must stand apart there, as a template would set it.
func (p *Place) delegatedBy(n *Node, prompt []*wire.Part) (call int) {
	const telling = 16
	for _, c := range taskArgumentsOf(n) {
		apart := func(part *wire.Part) bool {
			before, _, found := strings.Cut(part.Text.String(), c.value)
			before = strings.TrimRight(before, " ")
			return found && (before == "" || strings.ContainsAny(before[len(before)-1:], "\n:>\"'`"))
		}
		long := len(c.value) >= telling || p.System != n.Asked.System && strings.Contains(c.value, " ")
		if count(prompt, c.word) > 0 && (slices.ContainsFunc(prompt, apart) || long && passageOf(prompt).holdsText(c.value)) {
			return c.call
		}
	}
	return -1
}

// FailedSubagents yields the last turns of the sub-agents that went wrong while the
// parent's calls were running.
func (p *Place) FailedSubagents(yield func(*Node) bool) {
	for n := range p.tree.recent() {
		if n.number < p.Parent.number {
			return
		}
		called := n.caller() == p.Parent.Node || n.delegation == nil && n.began > p.Parent.number && n.Asked.System != p.Parent.Asked.System
		if called && (n.Failed || n.MayStop) && !yield(n) {
			return
		}
	}
}

// A Misquote is a result that holds other words than its sub-agent's answer:
// its own earlier ones, or another sub-agent's answer.
type Misquote struct {
	Call, Result *wire.Part
	Answer       string
	Own          bool
}

// Misquoted returns the first such result of a step.
func (p *Place) Misquoted() (_ Misquote, found bool) {
	all := p.Parent.delegations
	if len(all) == 0 {
		return Misquote{}, false
	}
	calls, results := Answers(p.Parent.Turn.Parts, p.Parent.Results)
	answer := func(d *delegation) string { return d.said[len(d.said)-1] }
	for _, d := range all {
		// A call that starts several agents may pass on what any of them said.
		if !d.done || results[d.call] == nil || slices.ContainsFunc(all, func(other *delegation) bool { return other != d && other.call == d.call }) {
			continue
		}
		given := passage{words(results[d.call].Content(), true)}
		own := slices.ContainsFunc(d.said, given.holdsText)
		if !given.holdsText(answer(d)) && (own || slices.ContainsFunc(all, func(other *delegation) bool {
			return other.done && strings.Count(answer(other), " ") > 1 && given.holdsText(answer(other))
		})) {
			return Misquote{calls[d.call], results[d.call], answer(d), own}, true
		}
	}
	return Misquote{}, false
}
