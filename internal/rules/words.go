package rules

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A usage is one API's use of a word.
type usage struct {
	traits  *api.Traits
	meaning api.Meaning
}

// vocabulary holds every API's words, which as keys have no Meaning.
var vocabulary = sync.OnceValue(func() map[api.Word][]usage {
	words := map[api.Word][]usage{}
	for _, codec := range all.Codecs() {
		for _, word := range codec.Traits().Words {
			use := usage{codec.Traits(), word.Meaning}
			word.Meaning, word.Own = "", false
			words[word] = append(words[word], use)
		}
	}
	return words
})

// whose returns the API that a flaw's name belongs to, preferring the
// request's own. It is zero for a name that no API has.
func (p *pass) whose(flaw *wire.Flaw) (use usage, own bool) {
	uses := vocabulary()[api.Word{Kind: flaw.Kind, Area: flaw.Area, Name: flaw.Name}]
	for _, use := range uses {
		if use.traits.API == p.req.API {
			return use, true
		}
	}
	if i := slices.IndexFunc(uses, func(use usage) bool { return suits(flaw, use.meaning) }); i >= 0 {
		return uses[i], false
	}
	return usage{}, false
}

// suits reports whether a name can be taken for another API's. A common word can only
// in the right place: "status" is Bedrock's error flag in a result, and nothing in a message.
func suits(flaw *wire.Flaw, meaning api.Meaning) bool {
	if flaw.Kind != wire.UnknownField || strings.ContainsFunc(flaw.Name, func(r rune) bool { return !unicode.IsLower(r) }) {
		return true
	}
	// A block that has no type may be another API's whole call or result.
	switch untyped := means(flaw.Within, api.MeansContent); meaning {
	case api.MeansErrorFlag, api.MeansResultContent:
		return untyped || means(flaw.Within, api.MeansResult)
	case api.MeansArguments:
		return untyped || means(flaw.Within, api.MeansCall)
	}
	return true
}

// means reports whether a field, role or type in the history has a meaning in any API.
func means(name string, meaning api.Meaning) bool {
	return slices.ContainsFunc([]wire.FlawKind{wire.UnknownField, wire.UnknownRole, wire.UnknownType}, func(kind wire.FlawKind) bool {
		uses := vocabulary()[api.Word{Kind: kind, Area: wire.InHistory, Name: name}]
		return slices.ContainsFunc(uses, func(use usage) bool { return use.meaning == meaning })
	})
}

// meaningOf returns what one of this API's own names stands for, or nothing.
func (p *pass) meaningOf(area wire.Area, name string) api.Meaning {
	for _, word := range p.Profile.Traits.Words {
		if word.Name == name && (word.Area == area || word.Meaning == api.MeansHistory) {
			return word.Meaning
		}
	}
	return ""
}

// areaOf returns the area that a top-level field stands for, whatever its name.
func areaOf(meaning api.Meaning, written wire.Area) wire.Area {
	switch {
	case written != wire.InSettings:
		return written
	case meaning == api.MeansHistory || meaning == api.MeansSystem:
		return wire.InHistory
	case meaning == api.MeansTools:
		return wire.InTools
	case meaning == api.MeansChoice:
		return wire.InChoice
	}
	return written
}

// essential lists what the model cannot do without. If one of these is sent only in a
// field that the provider ignores, the request is broken.
var essential = []api.Meaning{
	api.MeansHistory, api.MeansSystem, api.MeansContent, api.MeansText, api.MeansImage, api.MeansCall, api.MeansArguments,
	api.MeansResult, api.MeansResultID, api.MeansResultContent, api.MeansTools, api.MeansTool, api.MeansSchema,
}

// loses reports whether ignoring a foreign field loses something: it is not
// empty, and its object does not also say the same in this API's words.
func (p *pass) loses(flaw *wire.Flaw, meaning api.Meaning) bool {
	if !slices.Contains(essential, meaning) || meaning == api.MeansSystem && p.System != 0 {
		return false
	}
	if p.body == nil {
		var err error
		if p.body, err = jsontree.Parse(p.req.Body, p.Profile.Traits.Opaque...); err != nil {
			return false
		}
	}
	holder, value := locate(p.body.Root(), flaw.At)
	if raw := value.Raw(); raw == `""` || raw == "[]" || raw == "{}" {
		return false
	}
	if meaning == api.MeansResultID && holder.Get("id").Given() {
		return false
	}
	return !slices.ContainsFunc(p.Profile.Traits.Words, func(word api.Word) bool {
		same := word.Meaning == meaning || meaning == api.MeansText && word.Meaning == api.MeansContent
		return same && word.Kind == wire.UnknownField && holder.Get(word.Name).Given()
	})
}

// locate returns the value that starts at an offset, and what holds it.
func locate(root jsontree.Node, at int) (holder, value jsontree.Node) {
	for value = root; value.Exists() && value.At() != at; {
		holder, value = value, jsontree.Node{}
		for _, child := range holder.Members() {
			if child.At() <= at {
				value = child
			}
		}
		for child := range holder.Items() {
			if child.At() <= at {
				value = child
			}
		}
	}
	return holder, value
}

// word returns this API's name for something, or a plain one.
func (p *pass) word(meaning api.Meaning, plain string) string {
	for _, word := range p.Profile.Traits.Words {
		if word.Meaning == meaning {
			return word.Name
		}
	}
	return plain
}
