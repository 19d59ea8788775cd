package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// SetNested keeps a setting that lies inside the object at a dotted path, and
// names it by its whole path so that it can be put back there.
func (d *Decoder) SetNested(path string, value jsontree.Node) {
	if value.Given() {
		d.Settings = append(d.Settings, wire.Setting{Name: path + "." + value.Key(), Value: value.Raw(), At: value.At()})
	}
}

// WriteNested writes the settings without a neutral key that belong directly
// in the object at a dotted path, which is empty for the request itself.
func WriteNested(w *jsontree.Writer, req *wire.Request, path string) {
	if path != "" {
		path += "."
	}
	for _, setting := range req.Settings {
		if name, ok := strings.CutPrefix(setting.Name, path); ok && setting.Key == "" && !strings.Contains(name, ".") {
			w.Key(name).Raw(setting.Value)
		}
	}
}

// WriteKeyed writes the settings that the API has a field for. A lone stop
// sequence becomes a list.
func WriteKeyed(w *jsontree.Writer, req *wire.Request, traits *Traits) {
	for _, setting := range req.Settings {
		switch name := traits.Settings[setting.Key]; {
		case name == "":
		case setting.Key == wire.StopSequences && jsontree.KindOf(setting.Value) == jsontree.String:
			w.Key(name).Raw("[").Raw(setting.Value).Raw("]")
		default:
			w.Key(name).Raw(setting.Value)
		}
	}
}

// WriteUnlessEmpty writes a member that holds an object, unless members writes nothing.
func WriteUnlessEmpty(w *jsontree.Writer, name string, members func()) {
	writeEnclosed(w, name, "{", "}", members)
}

// WriteList writes a member that holds a list, unless items writes nothing.
func WriteList(w *jsontree.Writer, name string, items func()) {
	writeEnclosed(w, name, "[", "]", items)
}

func writeEnclosed(w *jsontree.Writer, name, opening, closing string, content func()) {
	before := len(w.Buf)
	opened := len(w.Key(name).Raw(opening).Buf)
	if content(); len(w.Buf) == opened {
		w.Buf = w.Buf[:before]
	} else {
		w.Raw(closing)
	}
}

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

// WithMember returns a JSON object with one member set to a JSON value.
func WithMember(object, name, value string) string {
	doc, err := jsontree.ParseString(object)
	if err != nil || doc.Root().Kind() != jsontree.Object {
		return object
	}
	defer doc.Release()
	if old := doc.Root().Get(name); old.Exists() {
		return object[:old.At()] + value + object[old.At()+len(old.Raw()):]
	}
	open := strings.TrimRight(object[:strings.LastIndexByte(object, '}')], " \t\r\n")
	return string(new(jsontree.Writer).Raw(open).Key(name).Raw(value).Raw("}").Buf)
}

// ReadBlockRole reads the role of a message made of content blocks, and the
// name that it was given. An unknown one gets the role that was plainly meant.
func (d *Decoder) ReadBlockRole(message jsontree.Node) (wire.Role, string) {
	node := d.Require("messages", message, "role", jsontree.String)
	name := node.Str()
	if name != "user" && name != "assistant" && name != "system" && node.Kind() == jsontree.String {
		d.UnknownRole(node)
	}
	return MeantRole(name), name
}

// BlockRole names a role where results travel in user messages.
func BlockRole(role wire.Role) string {
	if role == wire.RoleAssistant || role == wire.RoleSystem {
		return role.String()
	}
	return "user"
}

// FirstOf returns the first of these members that an object has.
func FirstOf(object jsontree.Node, keys ...string) jsontree.Node {
	for _, key := range keys {
		if value := object.Get(key); value.Exists() {
			return value
		}
	}
	return jsontree.Node{}
}

// MediaClass returns "image", "audio", "video" or "document". Media given only
// by its address is judged by its API's name for the part.
func MediaClass(media wire.Detail) string {
	hint := strings.ToLower(cmp.Or(media.MediaType, media.Type, "image"))
	for _, class := range [...]string{"image", "audio", "video"} {
		if strings.Contains(hint, class) {
			return class
		}
	}
	return "document"
}

// SearchInput returns a server call's input as an object. Plain text is a query.
func SearchInput(call *wire.Part) string {
	if text := call.Text.String(); text != "" && FirstByte(jsontree.Bytes(text)) != '{' {
		return string(new(jsontree.Writer).Raw(`{"query":`).Str(text).Raw("}").Buf)
	}
	return ArgumentsObject(call)
}

// NoParameters is the schema of a tool without parameters, where an API demands one.
const NoParameters = `{"type":"object","properties":{}}`

// MisnamedID finds the id of a call or result under any API's name for it.
func MisnamedID(object jsontree.Node) string {
	return FirstOf(object, "tool_use_id", "toolUseId", "tool_call_id", "call_id", "id").Str()
}

// ReadID reads the id that a call or result should hold under key.
func (d *Decoder) ReadID(within string, object jsontree.Node, key string) string {
	if id := d.Require(within, object, key, jsontree.String); id.Exists() {
		return id.Str()
	}
	return MisnamedID(object)
}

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
	count := messages.Len()
	if d.Expect("", messages, jsontree.Array) && count == 0 {
		d.Empty("", messages)
	}
	d.Reserve(count)
	for message := range messages.Items() {
		if d.Expect("messages", message, jsontree.Object) {
			read(d, message)
		} else {
			d.EndMessage(wire.RoleUser, "", message)
		}
	}
}
