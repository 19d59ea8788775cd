package stub

import (
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// checkAgainstRecording compares what the loop sent with what was recorded.
// Other words are advice; another outcome, or another call's result, fails.
func (v *visit) checkAgainstRecording(chosen choice) {
	t := chosen.cue.take
	if t == nil || chosen.settled || chosen.position > 0 || t.exchange.Request == nil || v.Failed() {
		return
	}
	recorded, prior := t.exchange.Request, v.Case.Prior
	if prior == nil || t.parent == nil || t.parent.exchange.Turn == nil {
		if !v.drifted("the opening message", recorded.Opening(), v.Request.Opening(), firstUserMessage(v.Request)) {
			v.drifted("the system text", recorded.SystemText(), v.Request.SystemText(), 0)
		}
		return
	}
	calls, then := answersTo(t.parent.exchange.Turn.Parts, t.results)
	_, now := answersTo(prior.Turn.Parts, prior.Results)
	if len(now) != len(then) {
		return
	}
	for i, result := range now {
		if result != nil && then[i] != nil && v.resultDiffers(calls, then, now, i) {
			return
		}
	}
}

func (v *visit) resultDiffers(calls, then, now []*wire.Part, i int) bool {
	same := func(a, b *wire.Part) bool { return a != nil && b != nil && jsontree.Same(a.Content(), b.Content()) }
	result := now[i]
	if v.Profile.Traits.ErrorFlag && result.IsError && !then[i].IsError && !same(result, then[i]) {
		finding := rules.WrongResult.Finding(0, "a call that succeeded in the recording now fails\n  call      %s\n  recorded  %s\n  sent      %s",
			rules.CallLine(calls[i]), rules.Excerpt(then[i].Content()), rules.Excerpt(result.Content()))
		finding.Path = v.Request.Path(result.At)
		v.report(finding)
		return true
	}
	if same(result, then[i]) {
		return false
	}
	// Results that change places stay near each other.
	const reach = 32
	for j := max(0, i-reach); j < min(len(then), i+reach); j++ {
		if sameValue(result, then[j]) && !sameValue(result, then[i]) && !sameValue(now[j], then[j]) {
			finding := rules.ResultsSwapped.Finding(0, "a call is given the result that was recorded for another\n  call          %s\n  given         %s\n  recorded for  %s",
				rules.CallLine(calls[i]), rules.Excerpt(result.Content()), rules.CallLine(calls[j]))
			finding.Class, finding.Path = wire.Broken, v.Request.Path(result.At)
			v.report(finding)
			return true
		}
	}
	// An object that wraps the result is the API's form, not the tool's doing.
	if result.JSON != then[i].JSON && (strings.Contains(result.Content(), then[i].Content()) || strings.Contains(then[i].Content(), result.Content())) {
		return false
	}
	v.drifted("the result of "+rules.Excerpt(calls[i].Name), then[i].Content(), result.Content(), result.At)
	return false
}

// sameValue compares results without the object in which an API, such as
// Gemini, makes loops wrap a plain value.
func sameValue(a, b *wire.Part) bool {
	return a != nil && b != nil && jsontree.Same(unwrapped(a), unwrapped(b))
}

func unwrapped(result *wire.Part) string {
	content := result.Content()
	if !result.JSON {
		return content
	}
	doc, err := jsontree.ParseString(content)
	if err != nil {
		return content
	}
	defer doc.Release()
	var only jsontree.Node
	for _, value := range doc.Root().Members() {
		if only.Exists() {
			return content
		}
		only = value
	}
	switch {
	case !only.Exists():
		return content
	case only.Kind() == jsontree.String:
		return strings.Clone(only.Str())
	}
	return strings.Clone(only.Raw())
}

func firstUserMessage(req *wire.Request) (at int) {
	for _, message := range req.Messages {
		if message.Role == wire.RoleUser {
			return message.At
		}
	}
	return 0
}

// drifted reports a text that differs from the recorded one.
func (v *visit) drifted(what, recorded, sent string, at int) bool {
	if strings.TrimSpace(recorded) == strings.TrimSpace(sent) {
		return false
	}
	if v.hasEnough(rules.Drift.ID, wire.Advice) {
		return true
	}
	// A diff's time and length grow with its texts, so it starts where they part.
	const lead, most = 200, 2000
	same := phrase.Shared(recorded, sent)
	clip := func(text string) string {
		text = text[max(0, same-lead):]
		return strings.ToValidUTF8(text[:min(len(text), most)], "")
	}
	// go-cmp varies its spaces on purpose, and indents with tabs.
	diff := strings.NewReplacer("\u00a0", " ", "\t", "  ").Replace(cmp.Diff(clip(recorded), clip(sent)))
	finding := rules.Drift.Finding(0, "%s differs from the recording (-recorded +sent)\n%s", what, strings.TrimRight(diff, "\n"))
	finding.Path = v.Request.Path(at)
	v.report(finding)
	return true
}
