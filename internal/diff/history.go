package diff

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

const inHistory = " in the history"

// follow notes a request's history, and returns what it has that the request
// and the reply before it had not, and what it has lost.
func (s *state) follow(before *state, req *wire.Request) (items []item) {
	type placed struct {
		*wire.Part
		role wire.Role
	}
	var parts []placed
	for i := range req.Messages {
		for j := range req.Messages[i].Parts {
			p := placed{&req.Messages[i].Parts[j], req.Messages[i].Role}
			parts, s.history = append(parts, p), append(s.history, hashOf(p.Part, p.role))
		}
	}
	same := 0
	for same < min(len(parts), len(before.history)) && s.history[same] == before.history[same] {
		same++
	}
	earlier := map[uint64][]int{}
	for i := same; i < len(before.history); i++ {
		earlier[before.history[i]] = append(earlier[before.history[i]], i)
	}
	due, lost, last, moved := slices.Clone(before.reply), len(before.history)-same, 0, false
	var names map[string]string
	// A loop may send in full what the provider has held so far, as after a restart.
	held := map[item]int{}
	for older := before.held; older != nil && s.held != before; older = older.held {
		for _, it := range slices.Concat(older.said, older.reply) {
			held[item{label: strings.TrimSuffix(it.label, inHistory), text: it.text}]++
		}
	}
	for i := same; i < len(parts); i++ {
		if at := earlier[s.history[i]]; len(at) > 0 {
			earlier[s.history[i]], lost, last, moved = at[1:], lost-1, at[0], moved || at[0] < last
			continue
		}
		part := *parts[i].Part
		if part.Kind == wire.KindResult && part.Name == "" {
			if names == nil {
				names = callNames(req)
			}
			part.Name = names[part.ID]
		}
		it := itemOf(&part, parts[i].role)
		if held[it] > 0 {
			held[it]--
			continue
		}
		if parts[i].role == wire.RoleAssistant {
			if k := slices.IndexFunc(due, func(said item) bool { return said.label == it.label && said.text == it.text }); k >= 0 {
				due = slices.Delete(due, k, k+1)
				continue
			}
			it.label += inHistory
		}
		if it.text != "" || part.Kind != wire.KindText {
			items = append(items, it)
		}
	}
	if s.held != nil {
		return items // The provider holds the rest.
	}
	note := func(text string) { items = append(items, item{label: "history", text: text}) }
	if lost > 0 {
		note("without " + rules.Count(lost, "earlier part"))
	}
	if moved {
		note("earlier parts are in another order")
	}
	for _, said := range due {
		if said.label != "finish" && said.label != "error" && said.label != "alternative" {
			note("without the last turn's " + said.label)
		}
	}
	return items
}

func callNames(req *wire.Request) map[string]string {
	names := map[string]string{}
	for i := range req.Messages {
		for j := range req.Messages[i].Parts {
			if part := &req.Messages[i].Parts[j]; part.Kind == wire.KindCall {
				names[part.ID] = part.Name
			}
		}
	}
	return names
}

// hashOf tells a part from the others of one recording, without unescaping it.
func hashOf(part *wire.Part, role wire.Role) uint64 {
	more := part.More()
	var h xxhash.Digest
	h.Reset()
	_, _ = h.Write([]byte{byte(role), byte(part.Kind)})
	for _, text := range [...]string{part.ID, part.Name, part.Text.Source(), more.Data, more.URL} {
		_, _ = h.WriteString(text)
		_, _ = h.WriteString("\x00")
	}
	sum := h.Sum64()
	for i := range more.Content {
		sum = sum*31 + hashOf(&more.Content[i], role)
	}
	return sum
}
