package api

import (
	"fmt"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// maxFlaws bounds the flaws kept for one request. Repeats of a flaw are not
// counted, so a harmless field on every message cannot crowd out a real mistake.
const maxFlaws = 256

// A Decoder collects one request as a codec reads it.
type Decoder struct {
	*wire.Request
	// Area is where the flaws noted next lie.
	Area wire.Area

	parts []wire.Part
	first int
}

// DecodeRequest reads a request's body. It fails only if that is not a JSON object.
func DecodeRequest(codec Codec, route Route, body []byte) (*wire.Request, error) {
	return DecodeStep(codec, route, body, nil)
}

// DecodeStep is [DecodeRequest] for a request that may go on from a recent one.
func DecodeStep(codec Codec, route Route, body []byte, recent *jsontree.Recent) (*wire.Request, error) {
	traits := codec.Traits()
	doc, err := recent.Parse(body, traits.Opaque...)
	if err != nil {
		return nil, err
	}
	defer recent.Keep(doc)
	if kind := doc.Root().Kind(); kind != jsontree.Object {
		return nil, fmt.Errorf("the body is a JSON %s, not an object", kind)
	}
	d := Decoder{Request: &wire.Request{
		API: traits.API, Model: route.Model, Stream: route.Stream, Dialect: route.Dialect, Body: body,
	}}
	codec.DecodeRequest(&d, doc.Root())
	return d.Request, nil
}

// Reserve makes room for this many messages.
func (d *Decoder) Reserve(messages int) {
	d.Messages = make([]wire.Message, 0, messages)
	d.parts, d.first = make([]wire.Part, 0, messages+1), 0
}

// Add adds a part to the message being read.
func (d *Decoder) Add(part wire.Part) {
	if len(d.parts) == cap(d.parts) {
		// Finished messages keep the old block, so only the open one moves.
		open := d.parts[d.first:]
		room := 2*len(open) + (cap(d.Messages)-len(d.Messages))*3/2 + 2
		d.parts, d.first = append(make([]wire.Part, 0, room), open...), 0
	}
	d.parts = append(d.parts, part)
}

// TakeParts returns the parts added since the last message ended.
func (d *Decoder) TakeParts() []wire.Part {
	parts := d.parts[d.first:len(d.parts):len(d.parts)]
	d.first = len(d.parts)
	return parts
}

// EndMessage adds a message that holds the parts added since the last one.
func (d *Decoder) EndMessage(role wire.Role, roleName string, node jsontree.Node) {
	d.Messages = append(d.Messages, wire.Message{Role: role, RoleName: roleName, Parts: d.TakeParts(), At: node.At()})
}

// Set keeps a setting, unless it is null. The key is empty for one that has no neutral name.
func (d *Decoder) Set(key wire.SettingKey, value jsontree.Node) {
	if value.Given() {
		d.Settings = append(d.Settings, wire.Setting{Key: key, Name: value.Key(), Value: value.Raw(), At: value.At()})
	}
}

// Note keeps a flaw, unless one just like it has been seen.
func (d *Decoder) Note(flaw wire.Flaw) {
	flaw.Area = d.Area
	for _, seen := range d.Flaws {
		if seen.At = flaw.At; seen == flaw {
			return
		}
	}
	if len(d.Flaws) < maxFlaws {
		d.Flaws = append(d.Flaws, flaw)
	}
}

// UnknownField notes a member that the API is not known to have. Got says
// what it holds, since some providers overlook a null.
func (d *Decoder) UnknownField(within string, value jsontree.Node) {
	d.Note(wire.Flaw{Kind: wire.UnknownField, Within: within, Name: value.Key(), Got: string(value.Kind()), At: value.At()})
}

// UnknownRole notes a role that the API is not known to have.
func (d *Decoder) UnknownRole(role jsontree.Node) {
	d.Note(wire.Flaw{Kind: wire.UnknownRole, Name: role.Str(), At: role.At()})
}

// UnknownType notes a type tag that the API is not known to take in this place.
func (d *Decoder) UnknownType(within string, tag jsontree.Node) {
	d.Note(wire.Flaw{Kind: wire.UnknownType, Within: within, Name: tag.Str(), At: tag.At()})
}

// Missing notes that an object lacks a required member.
func (d *Decoder) Missing(within string, object jsontree.Node, key string) {
	d.Note(wire.Flaw{Kind: wire.MissingField, Within: within, Name: key, At: object.At()})
}

// Empty notes an empty list or string where the API may want a filled one.
func (d *Decoder) Empty(within string, value jsontree.Node) {
	d.Note(wire.Flaw{Kind: wire.EmptyValue, Within: within, Name: value.Key(), At: value.At()})
}

// Expect reports whether a value has the wanted type, and notes a flaw if it
// is there with another.
func (d *Decoder) Expect(within string, value jsontree.Node, want jsontree.Kind) bool {
	got := value.Kind()
	if got != want && got != jsontree.Missing {
		d.Note(wire.Flaw{Kind: wire.WrongType, Within: within, Name: value.Key(), Want: string(want), Got: string(got), At: value.At()})
	}
	return got == want
}

// Require returns an object's member, noting a flaw if it is missing or has another type.
func (d *Decoder) Require(within string, object jsontree.Node, key string, want jsontree.Kind) jsontree.Node {
	value := object.Get(key)
	if !value.Exists() {
		d.Missing(within, object, key)
	}
	d.Expect(within, value, want)
	return value
}

// Payload returns arguments or a result as text, whether they were sent in a
// string or as a JSON value.
func Payload(value jsontree.Node) wire.Text {
	if value.Kind() == jsontree.String || !value.Given() {
		return value.Text()
	}
	return wire.Plain(value.Raw())
}

// SetContent gives a result its content, in the plain form where that is one text.
func SetContent(result *wire.Part, content []wire.Part) {
	switch {
	case len(content) == 1 && content[0].Kind == wire.KindText:
		result.Text, result.JSON = content[0].Text, content[0].JSON
	case len(content) > 0:
		detail := result.More()
		detail.Content = content
		result.Detail = &detail
	}
}

// Verbatim returns a part that only its own API can write again.
func Verbatim(kind wire.Kind, typeName string, node jsontree.Node) wire.Part {
	return wire.Part{Kind: kind, At: node.At(), Detail: &wire.Detail{Type: typeName, Raw: node.Raw()}}
}
