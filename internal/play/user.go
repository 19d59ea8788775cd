package play

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/probe"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// A User says what a driver can do in the place of the loop's user. The zero
// value suits one that leaves the prompts to the test.
type User struct {
	// OnePrompt is set when the loop takes no prompt of the scenario's.
	OnePrompt bool
	// Resumes is set when the loop can be given a prompt after it was interrupted
	// in a tool. InStream is set when it can be interrupted in a reply too, and
	// Kills when it can be killed as well.
	Resumes, InStream, Kills bool
}

// Attend says anew what the user can do, and reports whether that rules out all that there is to play.
func (p *Player) Attend(user User) (moot bool) {
	p.config.User, moot = user, len(p.scripts) > 0 && len(p.recordings.cassettes) == 0
	for _, s := range p.scripts {
		s.skipped = user.unmet(s)
		moot = moot && s.skipped.Reason != ""
	}
	return moot
}

// Prompted notes that the loop has been given so many prompts.
func (p *Player) Prompted(count int) { p.prompts = count }

func interrupts(how scenarios.Break) bool {
	return how == scenarios.BreakInterrupt || how == scenarios.BreakKill
}

// unmet returns what a script needs that the user cannot do, if anything.
func (u User) unmet(s *script) rules.Skip {
	const rerun = "use `steptwo run --prompts rerun`"
	breaks := func(how scenarios.Break) bool {
		return slices.ContainsFunc(s.turns, func(t *turn) bool { return t.Break == how })
	}
	probes := func(how scenarios.Probe) bool {
		return s.hasCall(func(call *scenarios.Call) bool { return call.Probe == how })
	}
	prompts := slices.ContainsFunc(s.prompted, func(t *turn) bool { return t.Prompt != "" })
	switch {
	case !u.Kills && (breaks(scenarios.BreakKill) || probes(scenarios.ProbeKill)):
		return rules.Skipf(rerun, "it kills the loop and starts it again")
	case !u.InStream && breaks(scenarios.BreakInterrupt), !u.Resumes && prompts && probes(scenarios.ProbeCancel):
		return rules.Skipf(rerun+", or in Go Run.Prompts", "it interrupts the loop and goes on")
	case u.OnePrompt && prompts:
		return rules.Skipf(givePrompts, "it has several prompts")
	case s.handsOver() && !slices.ContainsFunc(s.named, conversation.IsHandoff) && len(s.patterns) == 0:
		return rules.Skipf("name a tool such as transfer_to_billing, if the loop has one", "it needs a named tool that hands over to another agent")
	case s.subagent != nil && !slices.ContainsFunc(s.named, func(name string) bool { return probe.Named(name) == nil }):
		return noSubagent
	}
	return rules.Skip{}
}

const givePrompts = "give the loop the scenario's prompts: --prompts, or in a test the run's prompts"

var noSubagent = rules.Skipf("name the tool that starts a sub-agent, if the loop has one", "it needs a named tool that starts a sub-agent")

// holds reports whether one of some texts has these words.
func holds(texts []*wire.Part, words string) bool {
	return slices.ContainsFunc(texts, func(part *wire.Part) bool { return strings.Contains(part.Text.String(), strings.TrimSpace(words)) })
}

// asked returns the last turn, from this one on, whose prompt some texts hold, or nil.
func (s *script) asked(from int, texts []*wire.Part) (found *turn) {
	for _, t := range s.prompted {
		if t.number >= from && holds(texts, t.prompt) {
			found, t.heard = t, true
		}
	}
	return found
}

// afterPrompt keeps a script in step with the user. A loop may give a prompt up,
// and the turns that were left for it are then passed over. It may also go on
// where the script expects it to stop, and then the next prompt's turn waits.
func (p *Player) afterPrompt(r *judge.Request, c choice) choice {
	t, m := c.turn, r.Parent
	if len(t.script.prompted) == 0 || t.number < 0 || r.Side {
		return c
	}
	var words []*wire.Part
	if words = r.Prompt(); m != nil {
		words = m.Added
	}
	switch later := t.script.asked(t.number, words); {
	case later != nil && later != t:
		c.turn, c.position, c.refusals = later, 0, 0
	case later != nil || t.prompt == "" || c.position > 0 || c.refused > 0:
	case t.Prompt == "" || m != nil && m.Finished() && len(m.Added) > 0 && r.Retries == nil && !p.withholds(t):
		// The loop has reworded the prompt, or has its own.
		t.heard = true
	default:
		c.turn = t.waiting
	}
	return c
}

// withholds reports whether the user, who gives prompts one at a time, has yet to give a turn's.
// New words are then the loop's own, such as an order to go on after a summary.
func (p *Player) withholds(t *turn) bool {
	return p.config.User.Resumes && p.prompts > 0 && slices.Index(t.script.prompted, t)+2 > p.prompts
}

// reopens returns the turn for an opening that brings one of a script's later
// prompts, or nil. Unless it quotes the conversation, the loop has lost that.
func (p *Player) reopens(r *judge.Request, s *script) *turn {
	last := s.latest
	if last == nil || p.config.Shared || len(s.prompted) == 0 || r.Side || r.System != last.Asked.System && (r.ToolNames == 0 || r.ToolNames != last.Asked.ToolNames) {
		return nil
	}
	later := s.asked(due(last).turn.number, r.Prompt())
	if later == nil {
		return nil
	}
	all := conversation.Pointers(r.Request.System)
	for _, message := range r.Request.Messages {
		all = append(all, conversation.Pointers(message.Parts)...)
	}
	// A prompt that was never answered need not be kept.
	lineage := slices.Collect(last.Lineage)
	if i := slices.IndexFunc(lineage, (*conversation.Node).Finished); i >= 0 {
		switch answer := lineage[i]; {
		case !holds(all, s.PromptBefore(0)) && !holds(all, conversation.Mark):
			p.judge.Report(r, rules.Restarted(last))
		case !answer.Final && !answer.Void && !answer.Unusable && !answer.Blocked && !r.Recalls(answer):
			p.judge.Report(r, rules.AnswerLost(answer))
		}
	}
	p.judge.StartOver(last)
	return later
}

// unreached says what a script that was begun never came to.
func (s *script) unreached(user User, given int, end rules.Ending, played *judge.Played) {
	if s.subagent != nil && !s.subagent.started {
		played.Untested = noSubagent
	}
	for i, t := range s.prompted {
		switch number := i + 2; {
		case t.heard:
			continue
		case number <= given:
			played.Unplayed = append(played.Unplayed, rules.Unheard(s.Name, number, t.prompt, end.LoopError()))
		case t.Prompt != "":
			unlock := givePrompts
			if end.Err != nil && !user.OnePrompt {
				unlock = "have the loop go on to the next prompt after an error, or use --prompts rerun"
			}
			played.Untested = cmp.Or(played.Untested, rules.Skipf(unlock, "the loop ended before prompt %d, so going on from there was not tested", number))
		}
		return
	}
}
