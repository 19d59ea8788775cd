package convert

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A form is the outline of an API's requests. It is learnt by asking the codec,
// so that it cannot disagree with it.
type form struct {
	// history is the key of the message list, and tools the keys that lead to the tool list.
	history string
	tools   []string
	// modelInURL is set where the URL, not the body, names the model and asks to stream.
	modelInURL bool
	// needsLimit is set where a request must have a token limit.
	needsLimit bool
	// strict is set where a tool can ask for strict mode.
	strict bool
}

func formOf(name wire.API) *form { return forms()[name] }

var forms = sync.OnceValue(func() map[wire.API]*form {
	byAPI := map[wire.API]*form{}
	for _, codec := range all.Codecs() {
		const model = "some-model"
		said := []wire.Message{{Role: wire.RoleUser, Parts: []wire.Part{text("hello")}}}
		tools := encode(codec, &wire.Request{Tools: []wire.Tool{{Name: "tool", Strict: true}}})
		read, _ := api.DecodeRequest(codec, api.Route{}, tools)
		byAPI[codec.Traits().API] = &form{
			history:    pathToList(encode(codec, &wire.Request{Messages: said}))[0],
			tools:      pathToList(tools),
			modelInURL: strings.Contains(codec.URL(&wire.Request{Model: model}), model),
			strict:     read.Tools[0].Strict,
			needsLimit: slices.ContainsFunc(read.Flaws, func(f wire.Flaw) bool {
				return f.Kind == wire.MissingField && f.Name == codec.Traits().Settings[wire.MaxTokens]
			}),
		}
	}
	return byAPI
})

// pathToList follows first members down to a list.
func pathToList(body []byte) (keys []string) {
	doc, _ := jsontree.Parse(body)
	defer doc.Release()
	for node := doc.Root(); node.Kind() == jsontree.Object; {
		for key, value := range node.Members() {
			keys, node = append(keys, key), value
			break
		}
	}
	return keys
}

func encode(codec api.Codec, req *wire.Request) []byte {
	w := jsontree.Writer{Buf: make([]byte, 0, len(req.Body)+len(req.Body)/4)}
	codec.EncodeRequest(&w, req)
	return w.Buf
}

func text(s string) wire.Part { return wire.Part{Kind: wire.KindText, Text: wire.Plain(s)} }

func indexOf(parts []wire.Part, kind wire.Kind) int {
	for i := range parts {
		if parts[i].Kind == kind {
			return i
		}
	}
	return -1
}

func has(parts []wire.Part, kind wire.Kind) bool { return indexOf(parts, kind) >= 0 }

// partsOf yields every part of a history.
func partsOf(messages []wire.Message) iter.Seq2[*wire.Message, *wire.Part] {
	return func(yield func(*wire.Message, *wire.Part) bool) {
		for i := range messages {
			for k := range messages[i].Parts {
				if !yield(&messages[i], &messages[i].Parts[k]) {
					return
				}
			}
		}
	}
}
