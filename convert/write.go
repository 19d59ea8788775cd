package convert

import (
	"fmt"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// convert returns the input as the target's JSON object.
func (j *job) convert() ([]byte, error) {
	if err := j.normalise(); err != nil {
		return nil, err
	}
	for {
		body := encode(j.codec, j.req)
		if j.same {
			body = j.patch(body)
		}
		out, err := api.DecodeRequest(j.codec, api.Route{Model: j.model}, body)
		if err != nil {
			return nil, fmt.Errorf("it cannot be written for %s: %w", j.dest.Title, err)
		}
		refusals := slices.DeleteFunc(j.judge(out), func(f wire.Finding) bool { return f.Class != wire.Refused })
		if j.mend(out, refusals) {
			continue
		}
		for _, f := range refusals {
			j.add(Refused, f.Rule, headline(&f), func() string { return f.Path })
		}
		if !j.same {
			j.noteUnwritten(out)
		}
		return j.account(body)
	}
}

func headline(f *wire.Finding) string {
	first, _, _ := strings.Cut(f.Message, "\n")
	return f.Rule + ": " + first
}

// judge returns the rules' findings on a decoded output. A part of a request
// is not blamed for being one.
func (j *job) judge(out *wire.Request) []wire.Finding {
	judged := *out
	var policy rules.Policy
	if !j.whole {
		policy.Allow = []string{"bad-setting"}
		if len(out.Tools) == 0 {
			policy.Allow = append(policy.Allow, "bad-tool-list", "bad-tool-choice")
		}
		judged.Flaws = slices.DeleteFunc(slices.Clone(out.Flaws), func(f wire.Flaw) bool {
			return f.Within == "" && (f.Kind == wire.MissingField || f.Kind == wire.UnknownField)
		})
		// A stored conversation may end at any turn of the model.
		for n := len(judged.Messages); n > 0 && judged.Messages[n-1].Role == wire.RoleAssistant; n-- {
			judged.Messages = judged.Messages[:n-1]
		}
	}
	return rules.Check(rules.Case{Place: &conversation.Place{History: conversation.Read(&judged)}, Profile: j.profile, Policy: policy, Recording: &rules.Recording{}})
}

func (j *job) mend(out *wire.Request, refusals []wire.Finding) bool {
	if j.same && j.recorded && j.model == j.in.Model {
		return false
	}
	for i := range refusals {
		for _, apply := range remedies[refusals[i].Rule] {
			if apply(j, out, &refusals[i]) {
				return true
			}
		}
	}
	return false
}

// noteUnwritten lists what the encoder had no place for, by reading its output back.
func (j *job) noteUnwritten(out *wire.Request) {
	written := map[string]bool{}
	features(out, func(feature string, _ int) { written[feature] = true })
	features(j.req, func(feature string, at int) {
		if !written[feature] {
			j.note(Lost, at, "%s, for which %s has no field", feature, j.dest.Title)
		}
	})
}

// features names everything in a request that some API cannot say.
func features(req *wire.Request, found func(feature string, at int)) {
	where := func(present bool, feature string, at int) {
		if present {
			found(feature, at)
		}
	}
	choice, reasoning := req.Choice, req.Reasoning
	where(choice.Mode == wire.ChoiceNone, "the ban on calls", choice.At)
	where(choice.Mode == wire.ChoiceRequired, "the demand for a call", choice.At)
	where(len(choice.Names) > 0, "the choice among named tools", choice.At)
	where(req.SingleCall && choice.Mode != wire.ChoiceNone, "the ban on parallel calls", 0)
	where(req.Output.JSON, "the demand for JSON output", 0)
	where(reasoning.Budget > 0, "the reasoning budget", reasoning.At)
	where(reasoning.Effort != "" && reasoning.Effort != "none", "the reasoning effort", reasoning.At)
	where(reasoning.Summary, "the request for reasoning summaries", reasoning.At)
	where(reasoning.Encrypted, "the request for encrypted reasoning", reasoning.At)
	for i := range req.Tools {
		where(req.Tools[i].Strict, "strict mode", req.Tools[i].At)
		where(req.Tools[i].Deferred, "a tool's deferred loading", req.Tools[i].At)
	}
	name := func(part *wire.Part) {
		if part.Kind == wire.KindMedia && part.Name != "" {
			found("the file name "+rules.Excerpt(part.Name), part.At)
		}
	}
	for m, part := range partsOf(req.Messages) {
		where(m.Prefix, "the prefix mark on the last message", m.At)
		name(part)
		for i := range part.More().Content {
			name(&part.Detail.Content[i])
		}
	}
}
