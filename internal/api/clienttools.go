package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// A ClientTool is a kind of tool, other than a function, that the client runs.
type ClientTool struct {
	// Type is the tool's type or, if it ends in an underscore, what comes before its date.
	Type string
	// Name is the tool's, where its declaration has none.
	Name string
	// Call and Result are the API's names for its calls and their results, and
	// ItemPrefix begins a call's item id. They are empty where those are a function's.
	Call, Result, ItemPrefix string
	// KnownByItem is set where a result names the call's item, and there is no other id.
	KnownByItem bool
	// TakesPlain is set where the provider takes a function's result for it too.
	TakesPlain bool
	// Freeform is set where its input is text. Otherwise Schema describes it,
	// unless the declaration does.
	Freeform bool
	Schema   string
	// Example is an input. It is used in place of a sample if it is Harmless;
	// otherwise the user must give one. With no Example, inputs are generated.
	Example  string
	Harmless bool
	// Hosted, if set, reports whether a declaration has the provider run it instead.
	Hosted func(declaration jsontree.Node) bool
	// Address, if set, completes a call from its tool's declaration.
	Address func(call *wire.Part, declaration jsontree.Node)
}

// ClientTool returns the kind of a declared tool, or nil for a function or one that the provider runs.
func (t *Traits) ClientTool(tool *wire.Tool) *ClientTool {
	for i := 0; tool != nil && tool.Type != "" && i < len(t.ClientTools); i++ {
		kind := &t.ClientTools[i]
		date, dated := strings.CutPrefix(tool.Type, kind.Type)
		if dated && (date == "" || strings.HasSuffix(kind.Type, "_") && strings.Trim(date, "0123456789") == "") && (kind.Hosted == nil || !Inspect(tool.Raw, kind.Hosted)) {
			return kind
		}
	}
	return nil
}

// ClientCall returns the kind of tool whose calls have this type, or nil.
func (t *Traits) ClientCall(callType string) *ClientTool {
	if i := slices.IndexFunc(t.ClientTools, func(kind ClientTool) bool { return kind.Call == callType }); i >= 0 && callType != "" {
		return &t.ClientTools[i]
	}
	return nil
}

// ActionSchema describes the input of a tool that is a set of actions, each of which is called by its own name.
const ActionSchema = `{"type":"object","properties":{"action":{"type":"string"}},"required":["action"]}`

// CallAction turns a call whose input fits [ActionSchema] into a call to that action.
func CallAction(call *wire.Part, _ jsontree.Node) {
	call.Text = Inspect(call.Text.String(), func(input jsontree.Node) wire.Text {
		rest := new(jsontree.Writer).Raw("{")
		for key, value := range input.Members() {
			if key == "action" {
				call.Name = value.Str()
			} else {
				rest.Key(key).Raw(value.Raw())
			}
		}
		return wire.Plain(string(rest.Raw("}").Buf))
	})
}

// HasGrammar reports whether a freeform tool's declaration limits its input.
func HasGrammar(declaration jsontree.Node) bool {
	return cmp.Or(declaration.Get("format"), declaration.Get("custom").Get("format")).Get("type").Str() == "grammar"
}
