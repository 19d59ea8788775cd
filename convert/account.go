package convert

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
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
	// What the source's own encoder writes again is what the decoder kept.
	a := auditor{job: j, keys: map[string]bool{}, values: map[string]bool{}, settled: map[int]bool{}}
	a.unexpected = map[string]bool{}
	for _, f := range j.in.Flaws {
		// The request's own fields are settled one by one.
		if f.Kind == wire.UnknownField && !isUnknownField(f) && f.Name != "type" && !slices.Contains(hostFields, f.Name) {
			a.unexpected[f.Name] = true
		}
	}
	for _, tool := range j.in.Tools {
		a.settled[tool.SchemaAt] = true
	}
	a.settled[j.in.Output.SchemaAt], a.settled[input.Root().Get("model").At()] = true, true
	a.learnFrom(encode(all.For(j.in.API), j.in))
	if j.same {
		a.learnFrom(body)
	} else if body, err = a.carry(input.Root(), body); err != nil {
		return nil, err
	}
	a.audit(input.Root())
	return body, nil
}

// An auditor finds the input's fields that nothing has taken up.
type auditor struct {
	*job
	// keys and values hold the plain names and the strings that were taken up.
	keys, values map[string]bool
	// unexpected holds the keys that the decoder met where its API has none.
	unexpected map[string]bool
	// settled holds the offsets of the fields that need no further word.
	settled map[int]bool
}

// reworded reports whether a key's string is always read, though it may be
// written again in other words or pieces.
func reworded(key string) bool {
	switch key {
	case "type", "role", "text", "content", "data", "status", "arguments", "output", "refusal", "reasoning", "mode", "format",
		"summary", "tool_choice", "modelId", "thinkingLevel", "thinking_level", "thoughtSignature", "thought_signature":
		return true
	}
	return false
}

func (a *auditor) learnFrom(body []byte) {
	if doc, err := jsontree.Parse(body, a.source.Opaque...); err == nil {
		defer doc.Release()
		a.learn(doc.Root())
	}
}

func (a *auditor) learn(node jsontree.Node) {
	switch node.Kind() {
	case jsontree.Object:
		// Arguments are not indexed, and are known whole.
		if node.Len() == 0 {
			a.values[node.Raw()] = true
		}
		for key, value := range node.Members() {
			if !a.keys[key] {
				a.keys[key], a.keys[plainName(key)] = true, true
			}
			if value.Kind() != jsontree.String || !reworded(key) {
				a.learn(value)
			}
		}
	case jsontree.Array:
		for item := range node.Items() {
			a.learn(item)
		}
	case jsontree.String:
		a.values[node.Str()] = true
	}
}

func (a *auditor) audit(node jsontree.Node) {
	for item := range node.Items() {
		a.audit(item)
	}
	for key, value := range node.Members() {
		// A key that the decoder did not expect somewhere gets no benefit of the doubt.
		known, doubted := a.knows(key), !a.same && a.unexpected[key]
		switch kind := value.Kind(); {
		case a.settled[value.At()] || isEmpty(value):
		case !doubted && (kind == jsontree.String && reworded(key) || key == "index"):
		// An id or a name may have been read under another API's key.
		case kind == jsontree.String && a.values[value.Str()] && (known || rules.IsWord(wire.InHistory, key)):
		case known && !doubted && kind != jsontree.String, value.Len() > 0 && a.takenUp(value):
			a.audit(value)
		default:
			a.note(Lost, value.At(), "the field `%s`", rules.Excerpt(key))
		}
	}
}

func (a *auditor) knows(key string) bool { return a.keys[key] || a.keys[plainName(key)] }

// takenUp reports whether the content of a container was read, under another key.
func (a *auditor) takenUp(node jsontree.Node) bool {
	for item := range node.Items() {
		if !a.takenUp(item) {
			return false
		}
	}
	for key, value := range node.Members() {
		read := isEmpty(value) || a.settled[value.At()] || key == "text" && value.Kind() == jsontree.String
		if !read && (!a.knows(key) || !a.takenUp(value)) {
			return false
		}
	}
	return node.Len() > 0 || isEmpty(node) || a.values[node.Raw()] || a.values[node.Str()]
}

// isEmpty reports whether a value says nothing that leaving it out would not.
func isEmpty(value jsontree.Node) bool {
	switch value.Raw() {
	case "null", "false", `""`, "[]", "{}":
		return true
	}
	return false
}

// carry adds the input's own fields, at the top and on messages, to the output.
func (a *auditor) carry(input jsontree.Node, body []byte) ([]byte, error) {
	stored := !a.whole || !a.recorded && slices.ContainsFunc(a.in.Flaws, isUnknownField)
	var before, after object
	history := input.Get(formOf(a.in.API).history)
	output, err := jsontree.Parse(body, a.dest.Opaque...)
	if err != nil {
		return nil, err
	}
	defer output.Release()
	onTop := map[int]bool{}
	for _, value := range input.Members() {
		onTop[value.At()] = true
	}
	for _, setting := range a.in.Settings {
		if a.settled[setting.At] = true; a.wasWritten(setting) {
			continue
		}
		own := onTop[setting.At] && (!a.whole || isUnknown(a.in, setting.Name) || setting.Name == "metadata")
		if !stored || !own || output.Root().Get(setting.Name).Exists() || a.whole && !a.profile.TakesField("", setting.Name) {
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
		if !value.Given() && isUnknown(a.in, key) && !output.Root().Get(key).Exists() {
			after = append(after, member{key, value.Raw()})
		}
	}
	members := membersOf(output.Root())
	if messages := a.carryOnMessages(history, output.Root().Get(a.form.history)); messages != "" {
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
