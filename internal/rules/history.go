package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	taskLost      = newFault("task-lost", wire.Broken, "the prompt being worked on, or the system text, is gone")
	messagesLost  = newFault("messages-lost", wire.Broken, "old rounds or messages are gone, or old results are cut, with no summary and no full window")
	roundsOmitted = newFault("rounds-omitted", wire.Advice, "the tool rounds of a finished prompt are gone")
	summaryUnused = newFault("summary-unused", wire.Advice, "the loop asked for a summary, then trimmed the history and left the summary out")

	historyDropped = define(Rule{
		ID: "history-dropped", About: aboutCalls, Summary: "lost earlier messages",
		Why:   "The model goes on without the task or its earlier results. A summary that the model wrote may replace them, and a loop that trims on purpose declares `--may trim`.",
		Cause: Loop, Fix: "append to the history; send all of it, and the system text, at every step",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{taskLost, messagesLost, roundsOmitted, summaryUnused}, check: checkHistoryKept,
	})

	roundAltered   = newFault("round-altered", wire.Broken, "an old call or result has turned into another")
	roundsSwitched = newFault("rounds-switched", wire.Broken, "old rounds come in another order")

	_ = define(Rule{
		ID: "history-changed", About: aboutCalls, Summary: "rewrote an earlier round",
		Why:   "The model is shown calls or results that never happened. The usual cause is messages that share one buffer, or are stored under a key that is not unique.",
		Cause: Serialiser, Fix: "give each message its own copy of its content, and keep the messages in one ordered list",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{roundAltered, roundsSwitched}, check: checkHistoryUnchanged,
	})

	messageRepeated = newFault("message-repeated", wire.Broken, "the user's message, the system text or an earlier turn is in the history twice")

	_ = define(Rule{
		ID: "history-doubled", About: aboutCalls, Summary: "added the same messages again",
		Why:   "Each retry or step makes the prompt longer, and the model sees the request twice.",
		Cause: Loop, Fix: "add each message to the history once, outside the retry",
		area: wire.InHistory, phase: echoPhase, faults: []*fault{messageRepeated}, check: checkHistoryOnce,
	})

	unknownPrevious = newFault("unknown-previous", "", "the request names an earlier reply that was never stored")

	_ = define(Rule{
		ID: "previous-not-found", Summary: "continued a response that the provider does not have",
		Why:   "The id is not a response's own, or that response was made with store set to false.",
		Cause: Loop, Fix: "pass the id of the last response, and leave store on; or send the whole history",
		area: wire.InHistory, phase: shapePhase, faults: []*fault{unknownPrevious}, check: checkPrevious,
	})

	turnForgotten   = newFault("turn-forgotten", wire.Broken, "a request goes on from a turn, or edits a history, that steptwo has discarded to stay within its memory limit")
	recordedLongAgo = newFault("recorded-long-ago", wire.Advice, "the same happens while a cassette is being checked")

	// Forgotten is steptwo's own failure. A request that gets it is not played to.
	Forgotten = define(Rule{
		ID: "forgotten", Summary: "went on with a conversation that steptwo no longer holds",
		Why:   "The step could not be judged. Conversations under way are kept, and finished ones for as long as there is room.",
		Cause: Loop, Fix: "raise --memory, or give each test a run of its own",
		area: wire.InSettings, phase: dialectPhase, faults: []*fault{turnForgotten, recordedLongAgo}, check: checkRemembered,
	})
)

// change returns the gravest way in which the history departs from the last
// step's, if that is one of these kinds. What else changed came with it.
func (p *pass) change(kinds ...conversation.Kind) (_ conversation.Change, ok bool) {
	for _, change := range p.Changes() {
		// A full window excuses dropping old rounds, but not an earlier summary that the new one does not cover.
		lostSummary := change.Kind == conversation.Dropped && change.Old != nil && p.Summarised() && !p.Policy.May(Trim, "")
		if !change.Kind.Trims() || lostSummary || !p.MayTrim() {
			return change, slices.Contains(kinds, change.Kind)
		}
	}
	return conversation.Change{}, false
}

func describePart(part *wire.Part) string {
	if part.Kind == wire.KindCall {
		return CallLine(part)
	}
	return Excerpt(part.Content())
}

// describeChange returns a violation of a change, with its parts under a headline.
func (p *pass) describeChange(f *fault, change conversation.Change, headline string, args ...any) violation {
	found := violation{fault: f}
	var rows table
	if change.Call != nil {
		rows.add("call", CallLine(change.Call))
	}
	switch {
	case change.Old != nil && change.New == nil:
		rows.add("missing", describePart(change.Old))
	case change.Old != nil:
		was, now := aroundDifference(change.Old.Content(), change.New.Content())
		if change.Old.Kind == wire.KindCall {
			was, now = Excerpt(change.Old.Name)+" "+was, Excerpt(change.New.Name)+" "+now
		} else if change.Old.IsError != change.New.IsError {
			was, now = was+pick(change.Old.IsError, " (an error)", ""), now+pick(change.New.IsError, " (an error)", "")
		}
		rows.add("was", was)
		rows.add("now", now)
	}
	if change.Count > 1 {
		rows.add("and", fmt.Sprintf("%d more", change.Count-1))
	}
	if change.New != nil {
		found.at = change.New.At
	} else if len(p.req.Messages) > 0 {
		found.at = p.req.Messages[0].At
	}
	found.message = rows.under(headline, args...)
	return found
}

func checkHistoryKept(p *pass) {
	if p.Parent == nil {
		return
	}
	step := p.Parent.Step
	change, ok := p.change(conversation.TaskGone, conversation.Dropped, conversation.Shortened, conversation.RoundsOmitted)
	var found violation
	switch {
	case p.lostSystem():
		found = p.describeChange(taskLost, conversation.Change{}, "step %d had system text; this request has none", step)
		if p.req.PreviousID != "" || p.req.Remote {
			// A conversation's id, or Anthropic's thread, is not a previous_response_id.
			carrier := cmp.Or(pick(p.req.PreviousID != "", p.Profile.Traits.PreviousField, ""), "the history that the provider holds")
			found.fix = fmt.Sprintf("send `%s` at every step: %s does not carry it", p.word(api.MeansSystem, "system"), carrier)
		}
	case !ok && len(p.Changes()) > 0 && p.Shrank() && p.IgnoresSummary():
		found = p.describeChange(summaryUnused, p.Changes()[0], "the loop asked for a summary, and has trimmed the history without it")
		found.fix = "put the summary in place of what is gone"
	case !ok:
		return
	case change.Kind == conversation.TaskGone:
		found = p.describeChange(taskLost, change, "the user's message that step %d was working on is gone", step)
		found.fix = "keep the user's message in the history for as long as the model works on it"
	case change.Kind == conversation.RoundsOmitted:
		found = p.describeChange(roundsOmitted, change, "the calls and results of a finished prompt, which step %d held, are gone", step)
		found.fix = "keep them, or the model cannot say where its earlier answers came from"
	default:
		what := pick(change.Old == nil, "an image or document", "earlier history")
		found = p.describeChange(messagesLost, change, "%s that step %d held is %s", what, step, pick(change.New == nil, "gone", "cut, or replaced by a placeholder"))
		found.fix = "append to the history, and send all of it at every step" + declare("the loop trims on purpose", Trim, "")
		if p.IgnoresSummary() {
			found.fix = "the loop asked for a summary, and this request does not hold it: put it in place of what is gone"
		} else if change.Old != nil && strings.Contains(change.Old.Content(), conversation.Mark) {
			found.fix = "keep the earlier summary, or show it to the model that writes the next"
		}
	}
	p.report(found)
}

// lostPrompt reports whether the user's words are all gone, and not on purpose.
func (p *pass) lostPrompt() bool {
	return p.Parent != nil && p.Parent.Asked.UserTexts > 0 && p.UserTexts == 0 && !p.MayTrim() && !p.Policy.Allows(historyDropped)
}

// lostSystem reports whether the same agent has lost its system text. A stored
// conversation keeps its system messages, though not its instructions.
func (p *pass) lostSystem() bool {
	before := &p.Parent.Asked
	switch {
	case before.System == 0 || p.System != 0 || p.Parent.Side || p.Side:
		return false
	case before.ToolNames != p.ToolNames && (p.ToolNames != 0 || len(p.Parent.Added) > 0):
		// It is another agent, which may need none.
		return false
	case p.req.PreviousID != "" || p.req.Remote:
		return before.Instructed
	}
	return !slices.ContainsFunc(p.req.Messages, func(m wire.Message) bool { return m.Role == wire.RoleSystem }) && !p.QuotesSystem()
}

func checkHistoryUnchanged(p *pass) {
	switch change, ok := p.change(conversation.Altered, conversation.Reordered); {
	case !ok:
	case change.Kind == conversation.Altered:
		found := p.describeChange(roundAltered, change, "a %s that step %d held has turned into another", pick(change.Call == nil, "call", "result"), p.Parent.Step)
		if change.Old.IsError != change.New.IsError {
			found.fix = "keep each result's error flag when the history is saved, loaded or copied"
		}
		p.report(found)
	default:
		p.report(violation{fault: roundsSwitched, at: change.New.At, message: fmt.Sprintf(
			"the rounds that step %d held come in another order\n  moved  %s", p.Parent.Step, CallLine(change.New))})
	}
}

func checkHistoryOnce(p *pass) {
	if change, ok := p.change(conversation.Doubled); ok {
		what := pick(p.Retries != nil, "the retry after a failed attempt", "this request")
		p.report(violation{fault: messageRepeated, at: change.New.At, message: fmt.Sprintf(
			"%s holds a %s once more than before\n  twice  %s", what, pick(change.New.Kind == wire.KindCall, "call", "message"), describePart(change.New))})
	}
}

func checkRemembered(p *pass) {
	found := violation{fault: pick(p.Recording == nil || p.Recording.Replayed, turnForgotten, recordedLongAgo)}
	if p.Forgotten {
		found.message = "this request goes on from a turn that steptwo served, and has since forgotten"
	} else if _, ok := p.change(conversation.Unknown); ok {
		found.message = fmt.Sprintf("the history differs from that of step %d, and steptwo has forgotten that request, so it cannot say how", p.Parent.Step)
	} else {
		return
	}
	p.report(found)
}

func checkPrevious(p *pass) {
	if id := p.req.PreviousID; id != "" && p.UnknownPrevious {
		p.report(violation{
			fault: unknownPrevious, within: step(cmp.Or(p.Profile.Traits.PreviousField, "previous_response_id")), vars: vars{"id": id},
			message: fmt.Sprintf("no stored response has the id %s", Excerpt(id)),
		})
	}
}
