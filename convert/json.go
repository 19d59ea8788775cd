package convert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/stub/wire"
)

// JSON converts one JSON value: tool definitions in any API's shape or MCP's, a
// request, a list of messages, a stored record with messages, or a list of
// records. The result has the input's form where the target allows that, and is
// indented if the input has line breaks.
func JSON(data []byte, o Options) ([]byte, []Note, error) {
	c, err := newConverter(o)
	if err != nil {
		return nil, nil, err
	}
	if data, err = textfile.Decode(data); err != nil {
		return nil, nil, err
	}
	converted, err := c.document(data)
	if err != nil {
		return nil, nil, err
	}
	return bytes.Clone(converted), c.list(), nil
}

// document converts a JSON text. The result may share its memory.
func (c *converter) document(data []byte) ([]byte, error) {
	doc, err := jsontree.Parse(data)
	if err != nil {
		return nil, err
	}
	defer doc.Release()
	input := doc.Root().Raw()
	converted, err := c.value(doc.Root(), "")
	if err != nil || converted == input {
		return jsontree.Bytes(converted), err
	}
	if !strings.ContainsAny(input, "\r\n") {
		return jsontree.Bytes(jsontree.OneLine(converted)), nil
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, jsontree.Bytes(converted), "", "  ")
	return indented.Bytes(), err
}

// withoutEnvelope returns the result in a JSON-RPC response, as MCP's tools/list comes in.
func withoutEnvelope(node jsontree.Node) (_ jsontree.Node, pointer string) {
	if result := node.Get("result"); result.Get("tools").Given() {
		return result, "/result"
	}
	return node, ""
}

// value converts the value at a pointer.
func (c *converter) value(node jsontree.Node, base string) (string, error) {
	node, inner := withoutEnvelope(node)
	base += inner
	s := shapeOf(node)
	switch s {
	case unknownShape:
		return "", ErrUnknownInput
	case oneMessage:
		return "", errors.New("this is one message, which means little alone: put a conversation's messages in one list")
	case recordList:
		return c.records(node, base)
	}
	r, err := c.read(s, node)
	if err != nil {
		return "", err
	}
	j := c.newJob(r.Request, "", s == request && c.isWhole(r.Request, node))
	// Roles such as "human" and "ai" are no API's, so the messages must be written anew.
	j.same = j.same && !slices.ContainsFunc(r.Flaws, func(f wire.Flaw) bool { return f.Kind == wire.UnknownRole && api.MeantRole(f.Name) != wire.RoleTool })
	if j.base, j.wrapper = base, r.wrapper; s == toolObject && r.wrapper != "" {
		j.renamed = "/tools"
	}
	body, err := j.convert()
	switch {
	case err != nil:
		return "", err
	case bytes.Equal(body, r.Body):
		return node.Raw(), nil
	case s == request || s == toolObject:
		return string(body), nil
	}
	return unwrap(string(body), s, j.form), nil
}

func (c *converter) records(records jsontree.Node, base string) (string, error) {
	var converted []string
	changed := false
	for record := range records.Items() {
		pointer := base + "/" + strconv.Itoa(len(converted))
		one, err := c.value(record, pointer)
		if err != nil {
			return "", fmt.Errorf("at %s: %w", pointer, err)
		}
		converted, changed = append(converted, one), changed || one != record.Raw()
	}
	if !changed {
		return records.Raw(), nil
	}
	return list(converted), nil
}

// isWhole tells a request that could be sent from a stored conversation. Some
// hosts take the model in the URL, so other signs count too.
func (c *converter) isWhole(req *wire.Request, node jsontree.Node) bool {
	if req.Model != "" || req.Setting(wire.MaxTokens).Value != "" {
		return true
	}
	return !slices.ContainsFunc(req.Flaws, isUnknownField) &&
		(formOf(req.API).modelInURL || c.Model != "" || api.FirstOf(node, "stream", "temperature", "top_p", "stop").Given())
}

// unwrap returns a request's list of messages or tools, if that is all it holds.
func unwrap(body string, s shape, f *form) string {
	keys := f.tools
	if s == messageList {
		keys = []string{f.history}
	}
	inspect(body, func(node jsontree.Node) {
		if node.Len() == 0 {
			body = "[]"
		}
		for _, key := range keys {
			if node.Len() != 1 {
				return
			}
			node = node.Get(key)
		}
		if s == oneTool && node.Len() == 1 {
			node = node.First()
		}
		if node.Exists() {
			body = node.Raw()
		}
	})
	return body
}
