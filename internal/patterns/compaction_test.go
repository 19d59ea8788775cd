package patterns

import (
	"slices"

	"github.com/steptwo/steptwo/stub/wire"
)

var compactionPatterns = []pattern{
	{does: "compacts twice and keeps no round", script: fourRounds, requests: 7, loop: compacting(2, inPrompt, wholeLog), twins: []twin{
		{does: "hides the first summary from the second", rule: "history-dropped", loop: compacting(2, inPrompt, withoutSummary)},
		{does: "summarises old rounds and drops the latest", rule: "call-dropped", loop: compacting(4, inPrompt, oldRounds)},
		{does: "summarises one short round and drops the latest", rule: "call-dropped", loop: compacting(2, inPrompt, oldRounds)},
	}},
	{does: "compacts twice into a message after the prompt", script: fourRounds, requests: 7, loop: compacting(2, afterPrompt, wholeLog)},
	{does: "compacts its first round into the prompt", script: oneRound, requests: 3, loop: compacting(1, inPrompt, wholeLog)},
	{does: "compacts its first round into a message after the prompt", script: oneRound, requests: 3, loop: compacting(1, afterPrompt, wholeLog)},
}

func wholeLog(log []wire.Message) []wire.Message       { return log }
func oldRounds(log []wire.Message) []wire.Message      { return log[:len(log)-2] }
func withoutSummary(log []wire.Message) []wire.Message { return prefixed(task, log[1:]) }

func inPrompt(summary string) []wire.Message { return prefixed(task+"\nYour notes: "+summary, nil) }

func afterPrompt(summary string) []wire.Message {
	return []wire.Message{user(task), user("Your notes: " + summary)}
}

// compacting replaces the whole history by a summary, every so many rounds. Its request for one
// never says "summarise", and quotes arguments as a sub-agent's task would.
func compacting(every int, place func(summary string) []wire.Message, show func(log []wire.Message) []wire.Message) edit {
	return func(a *agent) {
		var head []wire.Message
		covered := 0
		from(1, func(req *wire.Request) {
			log := slices.Concat(head, req.Messages[covered:])
			if len(starts(req))%every == 0 {
				head, covered = place(a.aside("You keep notes.", "Write down what a colleague needs to take over:\n"+asText(show(log)))), len(req.Messages)
				log = slices.Clone(head)
			}
			req.Messages = log
		})(a)
	}
}
