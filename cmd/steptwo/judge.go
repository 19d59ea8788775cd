package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/convert"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/api/all"
	"github.com/steptwo/steptwo/internal/folder"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/rules"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// stdinPath is the argument that stands for standard input.
const stdinPath = "-"

var errOtherFile = errors.New("neither a cassette nor the body of a request for a model's turn")

// A judge checks one file at a time. It is safe for concurrent use.
type judge struct {
	rulesFor func(path string) stub.Rules
	api      wire.API
	as       convert.Options
	stdin    io.Reader
}

func (j *judge) judge(in folder.File) report.Result {
	result := report.Result{File: in.Path}
	result.Transcript, result.Err = j.transcript(in)
	if result.Err == nil && len(result.Transcript) == 0 {
		result.Verdict = stub.Verdict{Outcome: stub.Skip, Reason: "no request for a model's turn"}
	}
	return result
}

func (j *judge) transcript(in folder.File) (stub.Transcript, error) {
	data, err := readInput(in.Path, j.stdin)
	if err != nil {
		return nil, err
	}
	by := j.rulesFor(in.Path)
	cassette, err := cassettes.Parse(in.Path, data)
	switch {
	case errors.Is(err, cassettes.ErrNotCassette):
		return j.request(data, in.InFolder, by)
	case err != nil:
		return nil, err
	case j.as.Provider != "":
		return j.converted(cassette, by)
	}
	return stub.Check(cassette, by)
}

// readInput reads a file, or stdin. It stops just past the largest cassette,
// which the parser then refuses.
func readInput(path string, stdin io.Reader) ([]byte, error) {
	if path == stdinPath {
		return io.ReadAll(io.LimitReader(stdin, cassettes.MaxFileSize+1))
	}
	return folder.File{Path: path}.Read()
}

// request judges a bare body. One that was found in a folder must look like a
// request, since fixtures of all kinds have "messages" or "input".
func (j *judge) request(data []byte, found bool, by stub.Rules) (stub.Transcript, error) {
	body, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if api.FirstByte(body) != '{' {
		return nil, fmt.Errorf("%w, which would begin with {", errOtherFile)
	}
	if found && !resemblesRequest(body) {
		return nil, errOtherFile
	}
	in := j.api
	if j.as.Provider != "" {
		if body, _, err = convert.JSON(body, convert.Options{From: j.api, To: j.as.To, Provider: j.as.Provider}); err != nil {
			return nil, err
		}
		in, by.Provider = j.as.To, j.as.Provider
	}
	exchange, err := stub.CheckRequest(body, in, by)
	if errors.Is(err, stub.ErrNotRequest) {
		err = errOtherFile
	}
	if err != nil {
		return nil, err
	}
	return stub.Transcript{exchange}, nil
}

func resemblesRequest(body []byte) bool {
	mentions := func(keys ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return bytes.Contains(body, []byte(`"`+key+`"`)) })
	}
	if !mentions("model", "modelId", "parts", "toolConfig", "toolUse", "toolResult", "inferenceConfig", "anthropic_version") {
		return false
	}
	candidates, err := all.Detect(body)
	if err != nil { // A damaged request is reported, not passed over.
		return mentions("messages", "contents", "input")
	}
	return len(candidates) > 0
}

// converted judges a cassette as it would stand with another provider. A
// credential is in the original, wherever the conversion leaves it.
func (j *judge) converted(original *cassettes.Cassette, by stub.Rules) (stub.Transcript, error) {
	moved, _, err := convert.Cassette(original, j.as)
	if err != nil {
		return nil, err
	}
	by.Provider = j.as.Provider
	transcript, err := stub.Check(moved, by)
	if err != nil || len(original.Secrets()) == 0 {
		return transcript, err
	}
	isLeak := func(f wire.Finding) bool { return f.Rule == rules.Credential.ID }
	before, err := stub.Check(original, by)
	for i := range before {
		before[i].Findings = slices.DeleteFunc(before[i].Findings, func(f wire.Finding) bool { return !isLeak(f) })
		if k, ok := slices.BinarySearchFunc(transcript, before[i].Index, func(e stub.Exchange, index int) int { return e.Index - index }); ok {
			leaks := before[i].Findings
			before[i] = transcript[k]
			before[i].Findings = append(slices.DeleteFunc(before[i].Findings, isLeak), leaks...)
		}
	}
	return before, err
}
