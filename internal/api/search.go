package api

import (
	"cmp"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// SearchQuery returns the words of a scripted search, whose input is plain text or {"query":…}.
func SearchQuery(call *wire.Part) string {
	input := call.Text.String()
	return Inspect(input, func(root jsontree.Node) string { return cmp.Or(root.Get("query").Str(), input) })
}

// SearchInput returns a server call's input as an object. Plain text is a query.
func SearchInput(call *wire.Part) string {
	if text := call.Text.String(); text != "" && FirstByte(jsontree.Bytes(text)) != '{' {
		return string(new(jsontree.Writer).Raw(`{"query":`).Str(text).Raw("}").Buf)
	}
	return ArgumentsObject(call)
}
