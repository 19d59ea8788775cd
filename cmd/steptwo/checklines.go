package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// eachLine reads a file that may be compressed, until visit returns false. It skips blank lines.
func eachLine(file *io.SectionReader, visit func(number int, line []byte) bool) error {
	text, err := textfile.Uncompressed(io.NewSectionReader(file, 0, file.Size()))
	if err != nil {
		return err
	}
	// Only what is compressed needs a limit. UTF-8 may be longer than the file's UTF-16.
	limited := &io.LimitedReader{R: text, N: max(2*file.Size(), cassettes.MaxFileSize)}
	lines := textfile.Lines(limited, convert.MaxValueSize)
	for number := 1; lines.Scan(); number++ {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 && !visit(number, line) {
			break
		}
	}
	if limited.N == 0 {
		return fmt.Errorf("decompresses past the limit of %d MB", cassettes.MaxFileSize>>20)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is over the limit of %d MB", convert.MaxValueSize>>20)
	}
	return lines.Err()
}

// isLines goes by the name, or else by a first line that is a whole value and not the last.
func isLines(path string, file *io.SectionReader) bool {
	if folder.IsLines(path) {
		return true
	}
	count := 0
	_ = eachLine(file, func(_ int, line []byte) bool { // Reading it again reports the error.
		if count > 0 || (line[0] == '{' || line[0] == '[') && jsontree.Valid(string(line)) {
			count++
		}
		return count == 1
	})
	return count == 2
}

// lines judges each line of JSON Lines by itself.
func (f *fileChecker) lines(name string, file *io.SectionReader, by judge.Rules) (keeper, error) {
	kept := f.keep
	var damage, failure error
	err := eachLine(file, func(number int, line []byte) bool {
		// An exchange keeps its body's memory.
		doc, err := jsontree.Parse(bytes.Clone(line))
		if syntax, ok := errors.AsType[*jsontree.SyntaxError](err); ok {
			placed := *syntax
			placed.Line, err = number, &placed
		}
		if err != nil {
			// It is damage if any line is ours.
			damage = cmp.Or(damage, err)
			return kept.requests == 0
		}
		found := recordIn(doc.Root(), 0)
		doc.Release()
		exchange, err := f.line(found, by)
		switch {
		case errors.Is(err, judge.ErrNotRequest):
			kept.otherLines++
		case err != nil:
			failure = fmt.Errorf("%s:%d: %w", name, number, err)
		default:
			exchange.Index, exchange.Line, exchange.Conversation = kept.requests, number, kept.requests+1
			kept.add(exchange, len(line))
		}
		return failure == nil && (damage == nil || kept.requests == 0)
	})
	if err = cmp.Or(failure, err); err == nil && kept.requests == 0 {
		return kept, errOtherFile
	}
	return kept, cmp.Or(err, damage)
}

func (f *fileChecker) line(r record, by judge.Rules) (none stub.Exchange, err error) {
	if r.body == "" {
		return none, judge.ErrNotRequest
	}
	body, in, err := f.bodyAs(jsontree.Bytes(r.body), cmp.Or(r.api, f.api), &by)
	if err != nil {
		return none, err
	}
	return judge.CheckLine(body, in, r.batched, by)
}

// A record is the request or transcript on a line.
type record struct {
	body string
	// api is empty unless the line shows it.
	api     wire.API
	batched bool
}

// wrappers are the keys under which batches and logs keep a request. The first
// four are those of OpenAI's, Anthropic's, Gemini's and Bedrock's batches.
var wrappers = []string{"body", "params", "request", "modelInput", "input", "inputBodyJson", "request_body", "payload", "kwargs"}

func recordIn(value jsontree.Node, depth int) record {
	if value.Kind() == jsontree.Array {
		if !isHistory(value) || depth > 0 {
			return record{}
		}
		return record{body: `{"` + historyKey(value) + `":` + value.Raw() + "}"}
	}
	if slices.ContainsFunc([]string{"messages", "contents", "input"}, func(key string) bool { return isHistory(value.Get(key)) }) {
		return record{body: value.Raw()}
	}
	batched := slices.ContainsFunc([]string{"custom_id", "recordId", "key"}, func(key string) bool { return value.Get(key).Given() })
	if url, body := value.Get("url").Str(), value.Get("body"); batched && url != "" && body.Kind() == jsontree.Object {
		codec, _ := all.Match(judge.ParseURL(url), jsontree.Bytes(body.Raw()))
		if codec == nil { // such as embeddings
			return record{}
		}
		return record{body.Raw(), codec.Traits().API, true}
	}
	for _, key := range wrappers {
		if inner := value.Get(key); depth < 2 && inner.Kind() == jsontree.Object {
			if r := recordIn(inner, depth+1); r.body != "" {
				r.batched = r.batched || batched && slices.Contains(wrappers[:4], key)
				if batched && key == "params" {
					r.api = wire.Anthropic
				}
				return r
			}
		}
	}
	return record{}
}

// isHistory tells a list of messages from a data set's other lists.
func isHistory(list jsontree.Node) bool {
	if list.Kind() != jsontree.Array {
		return false
	}
	first := list.First()
	return first.Get("role").Given() || first.Get("parts").Given() || first.Get("call_id").Given()
}

// historyKey is the key under which a request would hold a bare list of messages.
func historyKey(list jsontree.Node) string {
	for message := range list.Items() {
		if message.Get("parts").Given() {
			return "contents"
		} else if message.Get("call_id").Given() {
			return "input"
		}
	}
	return "messages"
}
