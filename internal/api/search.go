package api

import (
	"cmp"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// SearchQuery returns the words of a scripted search, whose input is plain text or {"query":…}.
func SearchQuery(call *wire.Part) string {
	input := call.Text.String()
	doc, err := jsontree.ParseString(input)
	if err != nil {
		return input
	}
	defer doc.Release()
	return cmp.Or(doc.Root().Get("query").Str(), input)
}
