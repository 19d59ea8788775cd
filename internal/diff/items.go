package diff

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/stub/wire"
)

// opaqueField matches what differs with each serving in a part that is kept as JSON.
var opaqueField = regexp.MustCompile(`"(\w*_id|id|encrypted_\w+|signature|cache_control)":("[^"]*"|\{[^{}]*\}),?`)

func itemOf(part *wire.Part, role wire.Role) item {
	more := part.More()
	switch part.Kind {
	case wire.KindText:
		return item{label: role.String(), text: part.Content()}
	case wire.KindReasoning:
		return item{label: "reasoning", text: cmp.Or(part.Content(), "(hidden)")}
	case wire.KindCall:
		return item{label: "call " + part.Name, text: canonical(cmp.Or(part.Text.String(), "{}"))}
	case wire.KindResult:
		it := item{label: strings.TrimSpace("result " + part.Name), text: part.Content()}
		if part.JSON {
			it.text = canonical(it.text)
		}
		for i := range more.Content {
			if inner := &more.Content[i]; inner.Kind != wire.KindText {
				it.text += "\n" + itemOf(inner, role).text
			}
		}
		if part.IsError {
			it.text = "(failed)\n" + it.text
		}
		return it
	case wire.KindMedia:
		text := more.URL
		if text == "" || strings.HasPrefix(text, "data:") {
			text = digest(cmp.Or(more.Data, more.URL, more.Raw))
		}
		return item{label: "attachment", text: strings.TrimSpace(more.MediaType + " " + text)}
	}
	text := opaqueField.ReplaceAllString(canonical(cmp.Or(more.Raw, part.Content())), "")
	return item{label: cmp.Or(more.Type, part.Name, "other part"), text: strings.ReplaceAll(text, ",}", "}")}
}

func replyOf(turn *wire.Turn) (items []item) {
	add := func(label, text string) {
		items = append(items, item{label: strings.Clone(label), text: strings.Clone(text)})
	}
	for i := range turn.Parts {
		if it := itemOf(&turn.Parts[i], wire.RoleAssistant); it.text != "" {
			add(it.label, it.text)
		}
	}
	for _, parts := range turn.Alternatives {
		for i := range parts {
			it := itemOf(&parts[i], wire.RoleAssistant)
			add("alternative", it.label+": "+it.text)
		}
	}
	switch {
	case turn.Error != nil:
		add("error", turn.Error.Message)
	case turn.Finish != wire.FinishStop && turn.Finish != wire.FinishCalls:
		add("finish", cmp.Or(string(turn.Finish), "(none)"))
	}
	return items
}

// canonical sorts the keys of JSON and drops its spacing. Other text stays as it is.
func canonical(text string) string {
	value := jsontext.Value(text)
	if value.Format(jsontext.ReorderRawObjects(true)) != nil {
		return text
	}
	return string(value)
}

// bodyText is a body that is short enough to read, or else tells it from others.
func bodyText(body []byte) string {
	if len(body) <= 2000 && utf8.Valid(body) {
		return canonical(string(body))
	}
	return digest(string(body))
}

func digest(data string) string {
	return fmt.Sprintf("(%d bytes, hash %08x)", len(data), xxhash.Sum64String(data)>>32)
}
