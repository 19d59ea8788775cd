package api

import (
	"slices"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// ResultParts returns a result's content as parts, even if it is a lone text.
func ResultParts(result *wire.Part) []wire.Part {
	if content := result.More().Content; len(content) > 0 {
		return content
	}
	return []wire.Part{{Kind: wire.KindText, Text: result.Text, JSON: result.JSON}}
}

// WriteInput writes a call's arguments into a request that wants an object.
// Malformed ones go as a string, so that the mistake is kept.
func WriteInput(w *jsontree.Writer, arguments wire.Text) {
	switch text := arguments.String(); {
	case arguments.Blank():
		w.Raw("{}")
	case jsontree.Valid(text):
		w.Raw(jsontree.OneLine(text))
	default:
		w.Text(arguments)
	}
}

// LiftSystem returns a request's system text, with that of the system messages
// that open its history, and the messages after those.
func LiftSystem(req *wire.Request) (system []wire.Part, messages []wire.Message) {
	system, messages = slices.Clip(req.System), req.Messages
	for len(messages) > 0 && messages[0].Role == wire.RoleSystem {
		system, messages = append(system, messages[0].Parts...), messages[1:]
	}
	return system, messages
}

// ReadBlocks gives a result the content in a list of blocks. It allocates
// nothing for a lone text.
func (d *Decoder) ReadBlocks(result *wire.Part, blocks jsontree.Node, read func(*Decoder, jsontree.Node) wire.Part) {
	var content []wire.Part
	count := blocks.Len()
	for block := range blocks.Items() {
		switch part := read(d, block); {
		case part.Kind == wire.KindText && count == 1:
			result.Text, result.JSON = part.Text, part.JSON
		case part.Kind != 0:
			content = append(content, part)
		}
	}
	SetContent(result, content)
}

// BlockRole names a role where results travel in user messages.
func BlockRole(role wire.Role) string {
	if role == wire.RoleAssistant || role == wire.RoleSystem {
		return role.String()
	}
	return "user"
}

// NoParameters is the schema of a tool without parameters, where an API demands one.
const NoParameters = `{"type":"object","properties":{}}`

// ReadInput reads the arguments of a call that should hold them in an object
// named input, or does so under another API's name.
func (d *Decoder) ReadInput(within string, call jsontree.Node) wire.Text {
	if input := d.Require(within, call, "input", jsontree.Object); input.Exists() {
		return Payload(input)
	}
	return Payload(FirstOf(call, "arguments", "args"))
}

// ReadBlockMessages hands each message of a history to read, which must end it.
func (d *Decoder) ReadBlockMessages(messages jsontree.Node, read func(*Decoder, jsontree.Node)) {
	d.Area = wire.InHistory
	d.Expect("", messages, jsontree.Array)
	d.NoteIfEmpty("", messages)
	d.Reserve(messages.Len())
	for message := range messages.Items() {
		if d.Expect("messages", message, jsontree.Object) {
			read(d, message)
		} else {
			d.EndMessage(wire.RoleUser, "", message)
		}
	}
}
