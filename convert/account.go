package convert

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// account settles what the input holds outside the neutral form: each such
// field is carried over to the output, or listed as lost.
func (j *job) account(body []byte) ([]byte, error) {
	if bytes.Equal(body, j.in.Body) {
		return body, nil
	}
	input, err := jsontree.Parse(j.in.Body, j.source.Opaque...)
	if err != nil {
		return nil, err
	}
	defer input.Release()
	a := auditor{job: j, settled: map[int]bool{}}
	for _, tool := range j.in.Tools {
		a.settled[tool.SchemaAt] = true
	}
	a.settled[j.in.Output.SchemaAt], a.settled[input.Root().Get("model").At()] = true, true
	if !j.same {
		if body, err = a.carry(input.Root(), body); err != nil {
			return nil, err
		}
	}
	a.noteLost(input.Root(), body)
	return body, nil
}

// carry adds the input's own fields, at the top and on messages, to the output.
func (a *auditor) carry(input jsontree.Node, body []byte) ([]byte, error) {
	stored := !a.whole || !a.recorded && slices.ContainsFunc(a.in.Flaws, isUnknownField)
	var before, after object
	history := input.Get(formOf(a.in.API).history)
	var output jsontree.Node // only a stored conversation has fields carried over
	if stored {
		doc, err := jsontree.Parse(body, a.dest.Opaque...)
		if err != nil {
			return nil, err
		}
		defer doc.Release()
		output = doc.Root()
	}
	onTop := map[int]bool{}
	for _, value := range input.Members() {
		onTop[value.At()] = true
	}
	for _, setting := range a.in.Settings {
		if a.settled[setting.At] = true; a.wasWritten(setting) {
			continue
		}
		own := onTop[setting.At] && (!a.whole || isUnknown(a.in, setting.Name) || setting.Name == "metadata")
		if !stored || !own || output.Get(setting.Name).Exists() || a.whole && !a.profile.TakesField("", setting.Name) {
			a.note(Lost, setting.At, "the setting `%s`", rules.Excerpt(setting.Name))
			continue
		}
		if a.whole {
			a.note(Kept, setting.At, "the field `%s`: take it out before sending the request", rules.Excerpt(setting.Name))
		}
		if setting.At < history.At() {
			before = append(before, member{setting.Name, setting.Value})
		} else {
			after = append(after, member{setting.Name, setting.Value})
		}
	}
	if !stored {
		return body, nil
	}
	for key, value := range input.Members() {
		if !value.Given() && isUnknown(a.in, key) && !output.Get(key).Exists() {
			after = append(after, member{key, value.Raw()})
		}
	}
	members := membersOf(output)
	if messages := a.carryOnMessages(history, output.Get(a.form.history)); messages != "" {
		members.set(a.form.history, messages)
	} else if len(before)+len(after) == 0 {
		return body, nil
	}
	return []byte(slices.Concat(before, members, after).String()), nil
}

// wasWritten reports whether a setting reached the output, or was given up with a note.
func (a *auditor) wasWritten(setting wire.Setting) bool {
	if setting.Key == "" {
		return setting.At == a.in.Reasoning.At || slices.ContainsFunc(a.req.Settings, func(s wire.Setting) bool { return s.At == setting.At })
	}
	// SingleCall says whatever parallel_tool_calls does.
	return a.dest.Settings[setting.Key] != "" && !strings.HasPrefix(setting.Value, "-") || setting.Key == wire.ParallelCalls ||
		slices.ContainsFunc(a.req.Settings, func(s wire.Setting) bool { return s.At == setting.At })
}

// hostFields are members of messages that a decoder reads, yet notes as unknown.
var hostFields = []string{"reasoning", "reasoning_details", "prefix", "annotations"}

// carryOnMessages returns the output's messages with the input's own fields on
// them, or nothing if there are none.
func (a *auditor) carryOnMessages(history, written jsontree.Node) string {
	own := map[string]bool{}
	for _, f := range a.in.Flaws {
		if f.Kind == wire.UnknownField && f.Area == wire.InHistory && !rules.IsWord(f.Area, f.Name) && !slices.Contains(hostFields, f.Name) {
			own[f.Name] = true
		}
	}
	if len(own) == 0 {
		return ""
	}
	items := slices.Collect(written.Items())
	edited := make([]object, len(items))
	places := a.placesOfMessages()
	for message := range history.Items() {
		i, placed := places[cmp.Or(a.absorbed[message.At()], message.At())]
		for key, value := range message.Members() {
			if !own[key] {
				continue
			}
			a.settled[value.At()] = true
			if placed = placed && i < len(items); placed && edited[i] == nil {
				edited[i] = membersOf(items[i])
			}
			switch {
			case !placed || edited[i].get(key) != "" && edited[i].get(key) != value.Raw():
				a.note(Lost, value.At(), "the field `%s` of a message that was merged or moved", rules.Excerpt(key))
			case !a.profile.TakesField(cmp.Or(items[i].Get("role").Str(), items[i].Get("type").Str()), key) || a.isOwnField(key):
				a.note(Lost, value.At(), "the field `%s`, which %s refuses on a message", rules.Excerpt(key), a.profile.Provider)
			default:
				edited[i].set(key, value.Raw())
				a.note(Kept, value.At(), "the field `%s` of a message: take it out before sending that", rules.Excerpt(key))
			}
		}
	}
	messages := make([]string, len(items))
	for i, item := range items {
		if messages[i] = item.Raw(); edited[i] != nil {
			messages[i] = edited[i].String()
		}
	}
	return list(messages)
}

// isOwnField reports whether the target would read a field as an item's own id or type.
func (a *auditor) isOwnField(key string) bool {
	return len(a.dest.ItemPrefixes) > 0 && (key == "id" || key == "type" || key == "status")
}

// placesOfMessages returns the index at which each message, known by its
// offset in the input, begins in the output's list.
func (a *auditor) placesOfMessages() map[int]int {
	count := func(req *wire.Request) int {
		read, err := api.DecodeRequest(a.codec, api.Route{}, encode(a.codec, req))
		if err != nil {
			return 0
		}
		return len(read.Messages)
	}
	places := map[int]int{}
	next := count(&wire.Request{System: a.req.System})
	for i, m := range a.req.Messages {
		if _, seen := places[m.At]; !seen {
			places[m.At] = next
		}
		next += count(&wire.Request{Messages: a.req.Messages[i : i+1]})
	}
	return places
}
