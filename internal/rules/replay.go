package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/steptwo/steptwo/internal/conversation"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/stub/wire"
)

// These rules concern a cassette, and how a request departs from it.
var (
	Drift = define(Rule{
		ID: "drift", Summary: "sent another prompt or result than the cassette recorded", Class: wire.Advice, Cause: Loop,
		Why: "The model gave the recorded answer to a different text, so the test may no longer show what the model would do.",
		Fix: "record the cassette again if the change matters",
	})
	NotRecorded = define(Rule{
		ID: "not-recorded", Summary: "sent a request for which the cassette has no answer", Class: wire.Broken, Cause: Loop,
		Why: "The conversation has taken another course than the recorded one.",
		Fix: "record the cassette again if the new request is right",
	})
	notCarried = define(Rule{
		ID: "not-carried", Summary: "replayed a cassette from another API, so part of a turn was left out", Class: wire.Advice, Cause: Loop,
		Why: "Signatures, server tools and some media exist only on the API that was recorded, so the replay does not test how the loop handles them.",
		Fix: "record on this API to cover what was left out",
	})
	Credential = define(Rule{
		ID: "credential", Summary: "left a credential in a cassette", Class: wire.Broken, Cause: Loop,
		Why: "Cassettes get committed, and a key in version control is a leaked key.",
		Fix: "revoke the credential, then remove it from the file and its history",
	})
	UnreadableReply = define(Rule{
		ID: "unreadable-reply", Summary: "has a cassette with a reply that cannot be decoded", Class: wire.Advice, Cause: Loop,
		Why: "The reply is not in its API's format. No SDK could read it on replay, and the next request cannot be checked against it.",
		Fix: "record the cassette again",
	})
)

// Departures compares a request with the recorded one whose reply it gets. Other
// words are advice; another outcome, or another call's result, fails.
func (c *Case) Departures(recorded *conversation.Place) (findings []wire.Finding) {
	if c.Parent == nil || recorded.Parent == nil {
		at := 0
		if i := slices.IndexFunc(c.Request.Messages, func(m wire.Message) bool { return m.Role == wire.RoleUser }); i >= 0 {
			at = c.Request.Messages[i].At
		}
		if findings = c.drift(nil, "the opening message", recorded.Request.Opening(), c.Request.Opening(), at); findings == nil {
			findings = c.drift(nil, "the system text", recorded.Request.SystemText(), c.Request.SystemText(), 0)
		}
		return findings
	}
	calls, then := conversation.Answers(recorded.Parent.Turn.Parts, recorded.Parent.Results)
	_, now := conversation.Answers(c.Parent.Turn.Parts, c.Parent.Results)
	if was, is := conversation.Question(recorded.Parent.Added), conversation.Question(c.Parent.Added); len(calls) == 0 && was != nil && is != nil {
		return c.drift(nil, "the user's message", was.Text.String(), is.Text.String(), is.At)
	}
	for i, result := range now {
		if len(now) != len(then) || result == nil || then[i] == nil || conversation.SameResult(result, then[i]) {
			continue
		}
		if finding, wrong := c.wrongOnReplay(calls, then, now, i); wrong {
			finding.Class, finding.Path = wire.Broken, c.Request.Path(result.At)
			return append(findings, finding)
		}
		// An object that wraps the result is the API's form, not the tool's doing.
		if was, is := then[i].Content(), result.Content(); result.JSON == then[i].JSON || !strings.Contains(is, was) && !strings.Contains(was, is) {
			findings = c.drift(findings, "the result of "+Excerpt(calls[i].Name), was, is, result.At)
		}
	}
	return findings
}

func (c *Case) wrongOnReplay(calls, then, now []*wire.Part, i int) (_ wire.Finding, wrong bool) {
	if c.Profile.Traits.ErrorFlag && now[i].IsError && !then[i].IsError {
		return WrongResult.Finding(0, "a call that succeeded in the recording now fails\n  call      %s\n  recorded  %s\n  sent      %s",
			CallLine(calls[i]), Excerpt(then[i].Content()), Excerpt(now[i].Content())), true
	}
	// Results that change places stay near each other.
	same := func(recorded, live *wire.Part) bool {
		return conversation.SameResult(recorded, live) || recorded != nil && live != nil && strings.Contains(recorded.Content(), secret.Placeholder) && secret.Matches(recorded.Content(), live.Content())
	}
	for j := max(0, i-maxSwapped); j < min(len(then), i+maxSwapped); j++ {
		if same(then[j], now[i]) && !same(then[j], now[j]) && !same(then[i], now[i]) {
			return resultsSwapped.Finding(0, "a call is given the result that was recorded for another\n  call          %s\n  given         %s\n  recorded for  %s",
				CallLine(calls[i]), Excerpt(now[i].Content()), CallLine(calls[j])), true
		}
	}
	return wire.Finding{}, false
}

// drift adds a finding if a text differs from the recorded one, secrets aside.
func (c *Case) drift(findings []wire.Finding, what, recorded, sent string, at int) []wire.Finding {
	if len(findings) >= maxPerRule || c.Policy.Allows(Drift) || recorded == sent {
		return findings
	}
	if recorded, sent = secret.Comparable(strings.TrimSpace(recorded), strings.TrimSpace(sent)); recorded == sent {
		return findings
	}
	// A diff's time and length grow with its texts, so it starts where they part.
	const lead, most = 200, 2000
	same := phrase.Shared(recorded, sent)
	clip := func(text string) string {
		text = text[max(0, same-lead):]
		return strings.ToValidUTF8(text[:min(len(text), most)], "")
	}
	// go-cmp varies its spaces on purpose, and indents with tabs.
	diff := strings.NewReplacer("\u00a0", " ", "\t", "  ").Replace(gocmp.Diff(clip(recorded), clip(sent)))
	finding := Drift.Finding(0, "%s differs from the recording (-recorded +sent)\n%s", what, strings.TrimRight(diff, "\n"))
	finding.Path = c.Request.Path(at)
	return append(findings, finding)
}

// Missed says that a cassette has no answer, and where the request first departs
// from a recorded body, if one is given.
func Missed(recorded, sent []byte, format string, args ...any) wire.Finding {
	finding := NotRecorded.Finding(0, format, args...)
	if differences, _ := jsontree.CompareArguments(string(recorded), secret.Scrub(string(sent))); len(recorded) > 0 && len(differences) > 0 {
		first := differences[0]
		finding.Path = first.Path
		finding.Message += fmt.Sprintf("\nthey first differ at %s\n  recorded  %s\n  sent      %s",
			Excerpt(first.Path), Excerpt(cmp.Or(first.Old, "nothing")), Excerpt(cmp.Or(first.New, "nothing")))
	}
	return finding
}

// NotCarried says what a recorded turn loses when it is played on this request's API.
func (c *Case) NotCarried(turn *wire.Turn, from wire.API) []wire.Finding {
	var lost []string
	for _, part := range turn.Parts {
		var what string
		switch {
		case part.Kind == wire.KindReasoning && !part.Text.Blank() && !c.Profile.Thinking(c.Request).Text:
			what = "its reasoning, which this request does not ask for"
		case part.Signature != "":
			what = "its signatures"
		case part.Kind == wire.KindServerCall || part.Kind == wire.KindServerResult:
			what = "its server tools"
		case part.Kind == wire.KindMedia || part.Kind == wire.KindOther:
			what = "its " + cmp.Or(part.More().Type, "media") + " parts"
		}
		if what != "" && !slices.Contains(lost, what) {
			lost = append(lost, what)
		}
	}
	if len(lost) == 0 || from == c.API {
		return nil
	}
	return []wire.Finding{notCarried.Finding(0, "the turn was recorded on %s; on %s it is played without %s", from, c.API, strings.Join(lost, ", or "))}
}
