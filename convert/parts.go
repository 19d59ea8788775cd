package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/stub/wire"
)

// adaptParts returns the parts of a message as the target can hold them. It
// reuses their memory, but not that of their details.
func (j *job) adaptParts(parts []wire.Part, role wire.Role) []wire.Part {
	worded := slices.ContainsFunc(parts, func(p wire.Part) bool { return p.Kind == wire.KindText && !p.Text.Blank() })
	hadMedia := has(parts, wire.KindMedia)
	kept := parts[:0]
	for _, part := range parts {
		if part.Legacy {
			part.Legacy = false
			j.note(Changed, part.At, "a legacy function_call or function message became a tool call or result")
		}
		if j.adaptReasoning(&part) && (j.same || j.adaptPart(&part, role, worded)) {
			if part.Kind == wire.KindCall && part.Name == "" && isFunction(&part) {
				j.note(Kept, part.At, "a call with no name: give it its tool's before sending it")
			}
			kept = append(kept, part)
		}
	}
	// A message whose only content was lost must stay, or the next reply would answer nothing.
	if len(kept) == 0 && hadMedia && role != wire.RoleSystem {
		j.note(Added, parts[0].At, "a text in place of lost media")
		kept = append(kept, text("[attachment left out]"))
	}
	return kept
}

// adaptReasoning removes what the target cannot verify, and reports whether the part stays.
func (j *job) adaptReasoning(part *wire.Part) bool {
	if j.same && j.signaturesHold {
		return true
	}
	shows := j.demands.Reasoning
	if part.Kind != wire.KindReasoning {
		if part.Signature != "" && (!j.signaturesHold || !shows.OnCall || part.Kind != wire.KindCall) {
			if !rules.IsPlaceholder(part.Signature) {
				j.note(Lost, part.At, "a signature, which only its own provider can verify")
			}
			part.Signature = ""
		}
		return true
	}
	switch {
	case isPlaceholder(*part):
		return false
	case shows.Signed && j.signaturesHold && part.Signature != "":
		part.Detail = nil
	case shows.Text && !shows.Signed && !shows.Item && !shows.OnCall && (!part.Text.Blank() || j.same && !part.Redacted):
		if part.Signature != "" {
			j.note(Lost, part.At, "a signature, which only its own provider can verify")
		}
		part.Signature, part.Detail = "", &wire.Detail{Type: shows.Field}
	case j.same && part.Signature == "" && part.More().Type == "content":
		// Thinking chunks are content, and the host's own business.
	default:
		j.note(Lost, part.At, "reasoning, which %s takes only from its own models", j.profile.Provider)
		return false
	}
	return true
}

// isPlaceholder reports whether a part is reasoning that only stands in for a signed one.
func isPlaceholder(part wire.Part) bool {
	return part.Kind == wire.KindReasoning && part.Text.Empty() && rules.IsPlaceholder(part.Signature)
}

// adaptPart rewrites a part for another API, and reports whether it stays.
func (j *job) adaptPart(part *wire.Part, role wire.Role, worded bool) bool {
	detail := part.More()
	switch part.Kind {
	case wire.KindText:
		if detail.Phase != "" {
			j.note(Lost, part.At, "a message's phase")
		}
		if detail.Type != "" {
			j.note(Changed, part.At, "%s became plain text", rules.Excerpt(detail.Type))
		}
		part.Detail = nil
		return worded && !part.Text.Empty()
	case wire.KindCall:
		j.adaptCall(part)
	case wire.KindResult:
		j.adaptResult(part)
	case wire.KindMedia:
		return j.takesMedia(part, role)
	case wire.KindServerCall, wire.KindServerResult:
		j.note(Lost, part.At, "%s, which belongs to a tool that the provider runs", rules.Excerpt(cmp.Or(detail.Type, part.Name)))
		return false
	case wire.KindOther:
		j.note(Lost, part.At, "%s, for which %s has no form", rules.Excerpt(cmp.Or(detail.Type, "a part of no known type")), j.dest.Title)
		return false
	}
	return true
}

func (j *job) adaptCall(call *wire.Part) {
	arguments := call.Text.String()
	object := api.FirstByte(jsontree.Bytes(arguments)) == '{' && jsontree.Valid(arguments)
	switch detail := call.More(); {
	case !isFunction(call):
		j.note(Changed, call.At, "%s became a function call", rules.Excerpt(detail.Type))
		if !object || isFreeform(detail.Type) {
			call.Text = inObject(freeformKey, call.Text)
		}
	case call.Text.Blank() || arguments == "null":
		call.Text = wire.Plain("{}")
	case !object && j.dest.ObjectArguments:
		j.note(Changed, call.At, "arguments that are not a JSON object were put in one, under INVALID_JSON")
		call.Text = inObject("INVALID_JSON", call.Text)
	case object && j.source.ObjectArguments:
		// A saved file's indentation is no part of the arguments.
		call.Text = wire.Plain(jsontree.OneLine(arguments))
	}
	if call.More().Namespace != "" {
		j.note(Lost, call.At, "the namespace of a call")
	}
	call.Detail = nil
}

func (j *job) adaptResult(result *wire.Part) {
	content := slices.Clone(result.More().Content)
	for i := range content {
		if part := &content[i]; part.Kind == wire.KindOther {
			j.note(Changed, part.At, "%s in a result became JSON text", rules.Excerpt(cmp.Or(part.Detail.Type, "a part of no known type")))
			*part = text(jsontree.OneLine(part.Detail.Raw))
		}
	}
	result.Detail = nil
	api.SetContent(result, j.adaptParts(content, wire.RoleTool))
	if result.JSON {
		result.Text = wire.Plain(jsontree.OneLine(result.Text.String()))
	}
	if !result.IsError {
		return
	}
	if j.dest.ErrorFlag {
		if result.Detail == nil && result.Text.Blank() {
			j.note(Added, result.At, `the text "Error", in a failed result that had none`)
			result.Text = wire.Plain("Error")
		}
		return
	}
	j.note(Changed, result.At, `%s has no error flag, so a failed result begins with "Error"`, j.dest.Title)
	result.IsError = false
	const word = "Error"
	switch said := result.Content(); {
	case len(said) >= len(word) && strings.EqualFold(said[:len(word)], word):
	case result.Detail != nil:
		result.Detail.Content = slices.Insert(result.Detail.Content, 0, text(word+":"))
	default:
		result.Text, result.JSON = wire.Plain(word+": "+said), false
	}
}

func (j *job) takesMedia(part *wire.Part, role wire.Role) bool {
	media := part.More()
	class := api.MediaClass(media)
	scheme, _, _ := strings.Cut(media.URL, ":")
	switch {
	case media.Raw != "" || media.Data == "" && media.URL == "":
		j.note(Lost, part.At, "%s media in a form that only %s has", class, j.source.Title)
	case role == wire.RoleAssistant || role == wire.RoleSystem:
		j.note(Lost, part.At, "%s media in a message from the %s", class, role)
	case media.Data != "" && !slices.Contains(j.dest.InlineMedia, class):
		j.note(Lost, part.At, "%s media, which %s does not take", class, j.dest.Title)
	case media.Data == "" && (!slices.Contains(j.dest.LinkedMedia, class) || !slices.Contains(j.dest.LinkSchemes, strings.ToLower(scheme))):
		j.note(Lost, part.At, "%s media at a URL that %s cannot fetch", class, j.dest.Title)
	default:
		part.Detail = &wire.Detail{Type: class, MediaType: media.MediaType, Data: media.Data, URL: media.URL}
		return true
	}
	return false
}
