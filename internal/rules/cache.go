package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/cache"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

var (
	prefixRewritten = newFault("prefix-rewritten", wire.Advice, "the same tools or their properties come in another order, the system text changes, or a text that the loop added earlier is removed or reworded")
	prefixMissed    = newFault("prefix-missed", wire.Advice, "anything else differs from the step before, in a prompt that is long enough to be cached")
	keysReordered   = newFault("keys-reordered", "", "echoed arguments have their keys in another order")

	_ = define(Rule{
		ID: "unstable-prefix", Summary: "rewrote the start of the prompt between steps",
		Why:   "A prompt cache matches by prefix, so every step pays for the whole prompt again.",
		Cause: Emitter, Fix: "keep tools and their properties in a fixed order, and put changing text at the end",
		area: wire.InTools, phase: echoPhase, faults: []*fault{prefixRewritten, prefixMissed, keysReordered}, check: checkPrefix,
	})

	noMark     = newFault("no-mark", wire.Advice, "a long prompt has no cache mark, where nothing is cached without one")
	markBehind = newFault("mark-behind", wire.Advice, "the marks leave a long history uncached")
	markMoved  = newFault("mark-moved", wire.Advice, "every mark is too far from the last step's mark to find its cache entry")

	_ = define(Rule{
		ID: "cache-marks", Summary: "left out or misplaced the cache marks that let the next step reuse the prompt",
		Why:   "Claude caches a prompt only up to a cache_control mark. The next request finds that entry only if it has a mark at most 20 blocks later. The rest is paid for in full at every step.",
		Cause: Serialiser, Fix: "put a cache mark on the last block of each request, and another on the system text",
		area: wire.InSettings, phase: echoPhase, faults: []*fault{noMark, markBehind, markMoved}, check: checkMarks,
	})

	cacheShare = define(Rule{
		ID: "cache-share", Summary: "read less of its input from the prompt cache than `--min-cache` demands", Class: wire.Broken, Cause: Loop,
		Why: "Each step sends the whole conversation again. What is not read from the cache costs up to ten times as much.",
		Fix: "fix what unstable-prefix and cache-marks report; if they report nothing, each step adds too much new text to reach this share, so lower it",
	})
)

// CheckShare returns the finding, if there is one, on a conversation that ended at a step.
func CheckShare(report wire.CacheReport, step int, least float64) []wire.Finding {
	if report.Unmeasured != "" || report.Share >= least {
		return nil
	}
	return []wire.Finding{cacheShare.Finding(step, "conversation %d read %d%% of its input from the cache in %s, and %.4g%% is demanded\n  its input costs %.2f times that of a perfectly cached one",
		report.Conversation, int(100*report.Share), Count(report.Steps, "later step"), 100*least, report.Cost)}
}

// MayRewrite reports whether a step has a reason to send another prompt than the
// one before it: it has a summary, has made room in the window, or is another agent's.
func (c *Case) MayRewrite() bool {
	m := c.Parent
	if m == nil || c.Side || m.Side || m.Shown >= conversation.Quoted || c.API != m.Asked.API || c.System != m.Asked.System && c.ToolNames != m.Asked.ToolNames {
		return true
	}
	return c.Shrank() && (c.Summarised() || c.MayTrim() && !c.Policy.May(Trim, ""))
}

// worthSaying is the fewest tokens that a miss must cost to get advice of its own.
const worthSaying = 256

// missed returns how many of the last step's tokens this one does not read, if that is worth saying.
func (p *pass) missed(stored int) int {
	if missed := cache.Readable(p.Profile.Cache, min(stored, p.Use.Input)) - p.Use.Read; missed >= max(worthSaying, stored/50) {
		return missed
	}
	return 0
}

func checkPrefix(p *pass) {
	if p.Parent == nil || p.Side || p.Parent.Side || p.Parent.Shown >= conversation.Quoted {
		return
	}
	before, step, missed := &p.Parent.Asked, p.Parent.Step, p.missed(p.Parent.Cache.Kept)
	change, reworded := p.change(conversation.Reworded)
	found := violation{fault: prefixRewritten}
	switch {
	case p.ToolSet == before.ToolSet && p.Tools != before.Tools && p.API == before.API:
		found.at, found.message = p.req.Tools[0].At, fmt.Sprintf("the tools are those of step %d, but they or their properties come in another order", step)
		p.showDifference(&found, func(b *cache.Block) bool { return b.Tool != nil })
	case p.System != before.System && p.ToolNames != before.ToolNames:
		// Another agent has a cache of its own.
		return
	case p.System != before.System && p.System != 0 && before.System != 0 && p.API == before.API:
		found.cause, found.message = Loop, fmt.Sprintf("the system text differs from that of step %d", step)
		found.fix = "keep the system text the same, and put what changes at the end of the last message"
		p.showDifference(&found, func(b *cache.Block) bool { return b.Role == wire.RoleSystem })
	case missed > 0 && p.failed[wire.InHistory] == 0 && !p.MayRewrite() && p.explainMiss(&found):
	case reworded:
		found = p.describeChange(prefixRewritten, change, "a text that step %d held is %s", step, pick(change.New == nil, "withdrawn or reworded", "reworded"))
		found.cause, found.fix, found.at = Loop, leaveMessages, pick(change.New == nil, p.Parent.At, found.at)
	default:
		p.checkKeyOrder()
		return
	}
	if missed > 0 {
		found.message += fmt.Sprintf("\n  costs  about %d of %d tokens are not read from the cache", missed, p.Use.Input)
	}
	p.report(found)
}

const leaveMessages = "leave a message as it is once it has been sent"

// firstDifference returns the first of some blocks in which the request departs
// from the step before it. now is nil if the request has none in that place.
func (p *pass) firstDifference(among func(*cache.Block) bool) (was, now *cache.Block) {
	old := p.Parent.Request()
	if old == nil {
		return nil, nil
	}
	list := func(req *wire.Request) []cache.Block {
		return slices.DeleteFunc(slices.Collect(cache.Blocks(req, p.Profile.Cache)), func(b cache.Block) bool {
			return !among(&b) || b.InMessage && (p.Parent.Shown == conversation.Named || p.Parent.Cache.Partial)
		})
	}
	then, current := list(old), list(p.req)
	for i := range then {
		if i == len(current) {
			return &then[i], nil
		} else if !then[i].Same(&current[i]) {
			return &then[i], &current[i]
		}
	}
	return nil, nil
}

// showDifference adds to a violation the place and the two versions of the first difference.
func (p *pass) showDifference(found *violation, among func(*cache.Block) bool) (was, now *cache.Block) {
	if was, now = p.firstDifference(among); was == nil {
		return nil, nil
	}
	before, after := describeBlock(was), describeBlock(now)
	if a, b := aroundDifference(before, after); before != after {
		found.message += "\n  was    " + a + "\n  now    " + b
	} else {
		found.message += "\n  its " + unseenDifference(was, now) + " differs: " + a
	}
	if now != nil && now.Part != nil {
		found.at = now.Part.At
	} else if now != nil {
		found.at = now.At
	}
	return was, now
}

// unseenDifference names what sets apart two blocks that read alike.
func unseenDifference(was, now *cache.Block) string {
	switch {
	case now == nil || was.Part == nil || now.Part == nil:
		return "form"
	case was.Role != now.Role:
		return "role"
	case was.Part.ID != now.Part.ID:
		return "id"
	case was.Part.Signature != now.Part.Signature:
		return "signature"
	}
	return "media or form"
}

func describeBlock(b *cache.Block) string {
	switch {
	case b == nil:
		return "nothing"
	case b.Tool != nil:
		return strings.TrimSpace(cmp.Or(b.Tool.Name, b.Tool.Type) + " " + b.Tool.Description.String() + " " + b.Tool.Schema)
	case b.Part == nil:
		return cmp.Or(b.Value, "not set")
	case b.Part.Kind == wire.KindText:
		return b.Part.Content()
	}
	kinds := map[wire.Kind]string{wire.KindReasoning: "reasoning", wire.KindCall: "call", wire.KindResult: "result", wire.KindMedia: "media"}
	return strings.Join(strings.Fields(cmp.Or(kinds[b.Part.Kind], b.Part.More().Type)+" "+b.Part.Name), " ") + ": " + b.Part.Content()
}

// explainMiss describes where a prompt departs from the one before, if it does.
func (p *pass) explainMiss(found *violation) bool {
	was, now := p.showDifference(found, func(*cache.Block) bool { return true })
	what, step := "the history differs from that of step %d", p.Parent.Step
	found.fault, found.cause, found.fix = prefixMissed, Loop, leaveMessages
	switch {
	case was == nil:
		return false
	case was.Tool != nil || now != nil && now.Tool != nil:
		what, found.cause, found.fix = "the tools differ from those of step %d", Emitter, "send the same tools at every step, and narrow the choice with tool_choice"
		if was.Tool == nil {
			found.message = "\n  added  " + Excerpt(describeBlock(now))
		}
	case was.Part == nil && now != nil && now.Setting == was.Setting:
		what, found.fix = "the "+was.Setting+" differs from that of step %d", "keep it the same for the whole conversation"
	}
	found.message = fmt.Sprintf(what, step) + found.message
	return true
}

func (p *pass) checkKeyOrder() {
	if !p.Profile.checks(keysReordered) || p.fullEcho() == nil {
		return
	}
	for _, call := range p.fullEcho().calls {
		if said, back := call.said.Text.String(), call.back.Text.String(); jsontree.Same(said, back) && !slices.Equal(keysOf(said), keysOf(back)) {
			p.report(violation{
				fault: keysReordered, at: call.back.At, cause: Serialiser, fix: "echo the arguments' raw bytes",
				message: fmt.Sprintf("turn %d's arguments come back with their keys in another order", p.Parent.Step),
			})
			return
		}
	}
}

func keysOf(object string) []string {
	return api.Inspect(object, func(root jsontree.Node) (keys []string) {
		for key := range root.Members() {
			keys = append(keys, key)
		}
		return keys
	})
}

func checkMarks(p *pass) {
	rules, m := p.Profile.Cache, p.Parent
	if !rules.Marked || p.Side || p.Use.Input < rules.Minimum || p.req.PreviousID != "" {
		return
	}
	// A long opening that has tools will most likely be sent again, so it needs a mark too.
	followed := m != nil && m.Cache.Input >= rules.Minimum
	if p.Use.Marks == 0 && (followed || m == nil && len(p.req.Tools) > 0) {
		p.report(violation{fault: noMark, message: fmt.Sprintf("the prompt has about %d tokens and no cache mark, so none of it is read from the cache", p.Use.Input)})
	}
	if p.Use.Marks == 0 || !followed || p.missed(m.Cache.Input) == 0 || m.Request() == nil || p.MayRewrite() {
		return
	}
	switch was, _ := p.firstDifference(func(*cache.Block) bool { return true }); {
	case was == nil && p.missed(m.Cache.Kept) > 0:
		p.report(violation{fault: markMoved, at: p.Use.LastMark, fix: "keep a mark where the last step had its last one, beside the new one", message: fmt.Sprintf(
			"step %d stored about %d tokens, up to its mark at %s, and this request reads %d\n  none of its marks is on that block%s",
			m.Step, m.Cache.Kept, m.Request().Path(m.Cache.LastMark), p.Use.Read, pick(rules.LookBack > 0, fmt.Sprintf(", or within the %d after it", rules.LookBack-1), ", or after it"))})
	case m.Cache.Input-m.Cache.Kept >= 4*worthSaying:
		p.report(violation{fault: markBehind, at: p.Use.LastMark, message: fmt.Sprintf(
			"about %d of step %d's tokens came after its last mark, and are paid for again", m.Cache.Input-m.Cache.Kept, m.Step)})
	}
}
