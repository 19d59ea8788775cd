package diff

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/stub/wire"
)

// perRun matches the session ids and Unix times that agents put in settings such as metadata.
var perRun = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,}|\b[12]\d{9}(\d{3})?\b`)

// settingText leaves out what differs with each run, except where that steers the model.
func settingText(s wire.Setting) string {
	if s.Key != "" {
		return s.Value
	}
	return perRun.ReplaceAllString(s.Value, "…")
}

// standingOf lists what a request sets beside its history.
func standingOf(r *judge.Request) (items []item) {
	req := r.Request
	set := func(label, text string) {
		if text != "" {
			items = append(items, item{label: label, text: text})
		}
	}
	flag := func(on bool, word string) string {
		if on {
			return word + " "
		}
		return ""
	}
	set("endpoint", address(r))
	set("model", req.Model)
	set("mode", strings.TrimSpace(flag(req.Stream, "streamed")+flag(req.StreamUsage, "with usage")+flag(req.Background, "background")+
		flag(req.SingleCall, "single calls")+flag(len(req.CacheMarks) > 0, "cache marks")+flag(req.PreviousID != "" || req.Remote, "stored history")+string(req.Wants)))
	for _, setting := range sortedBy(req.Settings, func(s wire.Setting) string { return s.Name }) {
		set("setting "+setting.Name, settingText(setting))
	}
	set("tool choice", strings.TrimSpace(string(req.Choice.Mode)+" "+strings.Join(req.Choice.Names, ", ")))
	think := req.Reasoning
	set("reasoning setting", strings.TrimSpace(flag(think.Mode != "", string(think.Mode))+flag(think.Effort != "", think.Effort)+
		flag(think.Budget != 0, "budget "+strconv.Itoa(think.Budget))+flag(think.Summary, "summary")+flag(think.Encrypted, "encrypted")))
	if out := req.Output; out.JSON {
		set("output", strings.TrimSpace("JSON "+flag(out.Name != "", out.Name)+flag(out.Strict, "strict")+canonical(out.Schema)))
	}
	var system []string
	for i := range req.System {
		system = append(system, req.System[i].Content())
	}
	set("system", strings.Join(system, "\n"))
	// Tools of one type, such as namespaces, may have no name.
	alike := map[string]int{}
	for _, tool := range sortedBy(req.Tools, func(t wire.Tool) string { return cmp.Or(t.Name, t.Type) }) {
		text := cmp.Or(tool.Raw, strings.TrimSpace(tool.Description.String()+"\n"+flag(tool.Strict, "strict")+flag(tool.Deferred, "deferred")+tool.Schema))
		label := "tool " + strings.TrimPrefix(tool.Namespace+"."+cmp.Or(tool.Name, tool.Type), ".")
		if alike[label]++; alike[label] > 1 {
			label += " " + strconv.Itoa(alike[label])
		}
		set(label, cmp.Or(text, "(no parameters)"))
	}
	return items
}

// standingChanges returns what is set anew or withdrawn. It makes now share the
// memory of what is unchanged, since a long recording has hundreds of states.
func standingChanges(before, now []item) (changes []item) {
	old := make(map[string]item, len(before))
	for _, it := range before {
		old[it.label] = it
	}
	for i, it := range now {
		if was := old[it.label]; was == it {
			now[i] = was
		} else {
			now[i] = item{label: strings.Clone(it.label), text: strings.Clone(it.text)}
			changes = append(changes, item{label: it.label, text: tidy(it)})
		}
		delete(old, it.label)
	}
	for _, it := range before {
		if _, gone := old[it.label]; gone {
			changes = append(changes, item{label: it.label, text: "(none)"})
		}
	}
	return changes
}

// tidy spells the JSON that ends a tool or a setting in one way.
func tidy(it item) string {
	if it.label == "system" {
		return it.text
	}
	for start := 0; start < len(it.text); {
		rest := it.text[start:]
		if open := strings.IndexAny(rest[:min(len(rest), len("strict deferred {"))], "{["); open >= 0 && jsontext.Value(rest[open:]).IsValid() {
			return it.text[:start+open] + canonical(rest[open:])
		}
		next := strings.IndexByte(rest, '\n')
		if next < 0 {
			break
		}
		start += next + 1
	}
	return it.text
}

// isStanding reports whether a label is one that [standingOf] gives.
func isStanding(label string) bool {
	kind, _, _ := strings.Cut(label, " ")
	return slices.Contains([]string{"endpoint", "model", "mode", "setting", "tool", "output", "system"}, kind) || label == "reasoning setting"
}

func sortedBy[T any](list []T, key func(T) string) []T {
	return slices.SortedStableFunc(slices.Values(list), func(a, b T) int { return strings.Compare(key(a), key(b)) })
}
