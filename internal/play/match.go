package play

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/scenarios"
	"github.com/steptwo/steptwo/stub/wire"
)

// SamePoint reports whether a live request is at the point of a conversation
// where a recorded one was: as many turns, with the same calls, and tools if that had any.
func SamePoint(recorded, live *conversation.History) bool {
	return recorded.Rounds == live.Rounds && (len(recorded.Request.Tools) == 0 || len(live.Request.Tools) > 0) &&
		slices.EqualFunc(recorded.Request.Calls(), live.Request.Calls(), func(then, now wire.Call) bool {
			return then.Name == now.Name && (jsontree.SameArguments(then.Arguments, now.Arguments) || secret.Matches(then.Arguments, now.Arguments))
		})
}

// SameBody reports whether a request to another endpoint has a recorded one's body.
func SameBody(recorded, live []byte) bool {
	// A multipart body has a new boundary every time.
	return bytes.HasPrefix(live, []byte("--")) || jsontree.Same(string(recorded), string(live)) || secret.Matches(string(recorded), string(live))
}

// match finds the recording that answers a request: one of the very same
// request, else the most alike of those that go on from the same turn.
func (p *Player) match(r *judge.Request, after *recorded) (choice, *wire.Finding) {
	req := r.Request
	same := where(p.recordings.byBody[xxhash.Sum64(req.Body)], func(e *recorded) bool {
		return e.API == req.API && e.asked() != nil && e.asked().Model == req.Model && e.asked().Stream == req.Stream && p.mayUse(e)
	})
	// Runs of one test can share a request, and still each keep their own turns.
	if own := where(same, func(e *recorded) bool { return e.parent == after && p.progress[e] == unclaimed }); len(own) > 0 {
		same = own
	}
	if len(same) > 0 {
		return p.claim(r, same, true), nil
	}
	if req.Wants == wire.WantWarmUp {
		// It has no turn to replay, and its id need only be known when it comes back.
		return choice{turn: sideTurn}, nil
	}
	var candidates []*recorded
	if after != nil {
		// Words alone can make a step look like a side request, but not the reverse.
		if candidates = where(after.next, func(e *recorded) bool { return e.Side == r.Side }); len(candidates) == 0 && !r.Side {
			candidates = after.next
		}
	}
	// A conversation under way is not turned away for its structure.
	viable := candidates
	if len(candidates) == 0 {
		candidates = p.recordings.shortlist(r)
		viable = where(candidates, func(e *recorded) bool { return e.opens(r) })
	}
	if p.config.Extending {
		viable = where(viable, func(e *recorded) bool { return p.mayUse(e) && e.asksTheSame(r) })
	}
	if best := mostAlike(r, where(viable, func(e *recorded) bool { return e.related(r) || r.Policy.Allows(rules.Drift) })); len(best) > 0 {
		return p.claim(r, best, false), nil
	}
	if (r.Side || r.ToolNames == 0) && after != nil && (len(p.scripts) > 0 || r.Policy.Allows(rules.NotRecorded)) {
		r.Side = true
		return choice{turn: sideTurn}, nil
	}
	if after != nil && len(after.next) == 0 && !r.Side {
		return choice{}, new(rules.Missed(nil, nil, "%s ends after %s, but the loop went on", after.cassette.Name, after.describe()))
	}
	return choice{}, new(miss(r, candidates))
}

// mayUse reports whether an exchange is still to be had. An extension asks the
// provider again for whatever failed, and for each repeat of a request.
func (p *Player) mayUse(e *recorded) bool {
	return !p.config.Extending || p.progress[e] == unclaimed && !e.plan.Failed && e.Status < http.StatusBadRequest && !e.interaction.Response.Broken
}

// asksTheSame reports whether a recorded reply would be a true record of the answer to a request.
func (e *recorded) asksTheSame(r *judge.Request) bool {
	if e.asked() == nil || !SamePoint(e.History, r.History) || e.asked().Model != r.Request.Model {
		return false
	}
	then, now := secret.Comparable(question(e.History), question(r.History))
	return then == now || r.Policy.Allows(rules.Drift)
}

func where(list []*recorded, keep func(*recorded) bool) []*recorded {
	return slices.DeleteFunc(slices.Clone(list), func(e *recorded) bool { return !keep(e) })
}

// nextInLine deals equal recordings in their order, and then the last good one again.
func (p *Player) nextInLine(equals []*recorded) *recorded {
	chosen := equals[len(equals)-1]
	if i := slices.IndexFunc(equals, func(e *recorded) bool { return p.progress[e] == unclaimed }); i >= 0 {
		chosen = equals[i]
	} else if good := where(equals, func(e *recorded) bool { return !e.plan.Failed }); len(good) > 0 {
		chosen = good[len(good)-1]
	}
	p.progress[chosen] = max(p.progress[chosen], claimed)
	chosen.noteUsed()
	return chosen
}

func (p *Player) claim(r *judge.Request, equals []*recorded, exact bool) choice {
	e, refusal := p.nextInLine(equals), r.Refusal()
	c := choice{turn: e.turn, proven: exact || e.Error != nil && refusal != nil && e.Status == refusal.Status}
	if c.proven {
		p.judge.Overrule(r, e.Error == nil)
	}
	if e.Place != nil {
		r.Side = e.Side
	}
	return c
}

// opens reports whether a recording could open this request's conversation.
func (e *recorded) opens(r *judge.Request) bool {
	if e.asked() == nil {
		return e.API == r.API
	}
	return e.asked().Wants == r.Request.Wants && SamePoint(e.History, r.History) && !e.lacksTool(r.Request)
}

// lacksTool reports whether the recorded turn calls a tool that a request has lost.
func (e *recorded) lacksTool(req *wire.Request) bool {
	return slices.ContainsFunc(e.turn.calls, func(call *scenarios.Call) bool { return req.Tool(call.Name) == nil && e.asked().Tool(call.Name) != nil })
}

// miss explains why no recording answers a request.
func miss(r *judge.Request, candidates []*recorded) wire.Finding {
	if len(candidates) == 0 {
		return rules.Missed(nil, nil, "the cassette holds no request for a model's turn")
	}
	nearest := mostAlike(r, candidates)[0]
	what, why := "conversation", "was recorded on another API, without its request"
	if r.Side || r.ToolNames == 0 && nearest.asked() != nil && len(nearest.asked().Tools) > 0 {
		what = "request without tools"
	}
	var body []byte
	if nearest.API == r.API {
		body = nearest.interaction.Request.Body
	}
	switch then := nearest.asked(); {
	case then == nil:
	case nearest.opens(r) || nearest.parent != nil:
		// The two prompts say more than a comparison of the bodies would.
		body = nil
		why = fmt.Sprintf("has no word in common with its prompt\n  recorded  %s\n  sent      %s", rules.Excerpt(question(nearest.History)), rules.Excerpt(question(r.History)))
	case nearest.Rounds != r.Rounds:
		why = fmt.Sprintf("has %s of the model before it; this request has %d", rules.Count(nearest.Rounds, "turn"), r.Rounds)
	case nearest.lacksTool(r.Request) || len(r.Request.Tools) == 0 && len(then.Tools) > 0:
		why = fmt.Sprintf("has tools that this request does not declare\n  recorded  %s\n  declared  %s", rules.ListTools(rules.ToolNames(then)), rules.ListTools(rules.ToolNames(r.Request)))
	default:
		why = "has other calls in its history"
	}
	return rules.Missed(body, r.Request.Body, "no %s in %s is like this one\nthe nearest is %s, which %s", what, nearest.cassette.Name, nearest.describe(), why)
}

// Other finds the recording of a request to another endpoint, by its path and
// body. If only the body differs it reports the miss, and sets the request's Error.
func (p *Player) Other(r *judge.Request, body []byte) *cassettes.Interaction {
	if len(p.recordings.others) == 0 {
		return nil
	}
	p.localise(r)
	// Recordings are scrubbed, so the request must be too before they are compared.
	live := cassettes.Interaction{Request: cassettes.Request{Method: r.Method, URL: r.Path, Body: body}}.Scrubbed().Request
	// Most requests are as recorded, and need no comparison with thousands of others.
	same := where(p.recordings.byBody[xxhash.Sum64(live.Body)], func(e *recorded) bool { return e.Method == r.Method && e.Path == live.URL && e.turn == nil })
	if len(same) == 0 || len(live.Body) == 0 || bytes.HasPrefix(body, []byte("--")) {
		near := where(p.recordings.others, func(e *recorded) bool { return e.Method == r.Method && path.Base(e.Path) == path.Base(live.URL) })
		same = where(near, func(e *recorded) bool { return SameBody(e.interaction.Request.Body, live.Body) })
		if exact := where(same, func(e *recorded) bool { return strings.HasSuffix(e.Path, live.URL) }); len(exact) > 0 {
			same = exact
		}
		if len(same) == 0 && len(near) > 0 {
			p.judge.Reject(r, http.StatusBadRequest, rules.Missed(near[0].interaction.Request.Body, live.Body,
				"%s holds %s %s, but not with this body\nthe nearest is %s", near[0].cassette.Name, r.Method, rules.Excerpt(r.Path), near[0].describe()))
		}
	}
	if same = where(same, p.mayUse); len(same) == 0 {
		return nil
	}
	e := p.nextInLine(same)
	r.Script, p.played = e.cassette.Name, true
	return e.interaction
}

// mostAlike returns the candidates that are nearest in wording, and then in form.
func mostAlike(r *judge.Request, candidates []*recorded) (best []*recorded) {
	if len(candidates) < 2 {
		return candidates
	}
	spoken, top := vocabularyOf(r.Request), -1.0
	for _, e := range candidates {
		score := e.likeness(r, spoken)
		if cmp.Less(top, score) {
			best, top = best[:0], score
		}
		if score == top {
			best = append(best, e)
		}
	}
	return best
}

func (e *recorded) likeness(r *judge.Request, spoken vocabulary) float64 {
	then, req := e.asked(), r.Request
	if then == nil {
		return 0
	}
	words := e.words()
	score := 8*overlap(spoken.user, words.user) + 4*overlap(spoken.system, words.system)
	for i, same := range []bool{len(then.Tools) > 0 == (len(req.Tools) > 0), e.ToolNames == r.ToolNames, then.API == req.API, then.Model == req.Model, then.Stream == req.Stream} {
		if same {
			score += 4 / float64(int(1)<<(2*i))
		}
	}
	return score
}
