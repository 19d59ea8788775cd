package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
	// keep is copied for each file.
	keep keeper
}

func (j *judge) judge(in folder.File) report.Result {
	kept, err := j.file(in)
	// The report names the file.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return report.Result{File: in.Path, Err: err}
	}
	return kept.result(in.Path)
}

func (j *judge) file(in folder.File) (keeper, error) {
	source := j.stdin
	if in.Path != stdinPath {
		file, err := in.Open()
		if err != nil {
			return keeper{}, err
		}
		defer file.Close()
		source = file
	}
	content, err := textfile.Rereadable(source, cassettes.MaxFileSize)
	if err != nil {
		return keeper{}, err
	}
	read, by := j.cassette, j.rulesFor(in.Path)
	if j.as.Provider != "" {
		read = j.converted
	}
	kept, err := read(in.Path, content, by)
	if !errors.Is(err, cassettes.ErrNotCassette) {
		return kept, err
	}
	exchange, err := j.request(content, in.InFolder, by)
	kept.add(exchange, 0)
	return kept, err
}

var errCredential = errors.New("the cassette holds a credential")

// cassette judges one interaction at a time. At the first credential it starts
// again with scrubbed ones, since any finding so far may quote an echo of it.
func (j *judge) cassette(name string, file *io.SectionReader, by stub.Rules) (keeper, error) {
	kept := j.keep
	checker, err := stub.NewChecker(by)
	if err != nil {
		return kept, err
	}
	add := func(in cassettes.Interaction, secrets []cassettes.Secret) error {
		exchange, _ := checker.AddScrubbed(in, secrets)
		kept.add(exchange, len(in.Request.Body)+len(in.Response.Body))
		return nil
	}
	_, err = cassettes.Scan(name, file, file.Size(), func(in cassettes.Interaction) error {
		if len(in.Secrets()) > 0 {
			return errCredential
		}
		return add(in, nil)
	})
	if errors.Is(err, errCredential) {
		kept = j.keep
		if checker, err = stub.NewChecker(by); err == nil {
			_, err = cassettes.ScanScrubbed(name, file, file.Size(), add)
		}
	}
	return kept, err
}

// request judges a bare body. One that was found in a folder must look like a
// request, since fixtures of all kinds have "messages" or "input".
func (j *judge) request(file io.Reader, found bool, by stub.Rules) (none stub.Exchange, _ error) {
	body, err := io.ReadAll(textfile.NewReader(file))
	switch {
	case err != nil:
		return none, err
	case api.FirstByte(body) != '{':
		return none, fmt.Errorf("%w, which would begin with {", errOtherFile)
	case found && !resemblesRequest(body):
		return none, errOtherFile
	case all.IsReply(body):
		return none, fmt.Errorf("a model's reply, which is %w", errOtherFile)
	}
	in := j.api
	if j.as.Provider != "" {
		if body, _, err = convert.JSON(body, convert.Options{From: j.api, To: j.as.To, Provider: j.as.Provider}); err != nil {
			return none, err
		}
		in, by.Provider = j.as.To, j.as.Provider
	}
	exchange, err := stub.CheckRequest(body, in, by)
	if errors.Is(err, stub.ErrNotRequest) {
		err = errOtherFile
	}
	return exchange, err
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

// converted judges a cassette as it would stand with another provider.
// Conversion needs all of it at once.
func (j *judge) converted(name string, file *io.SectionReader, by stub.Rules) (keeper, error) {
	kept := j.keep
	var interactions []cassettes.Interaction
	original, err := cassettes.Scan(name, file, file.Size(), func(in cassettes.Interaction) error {
		interactions = append(interactions, in)
		return nil
	})
	if err != nil {
		return kept, err
	}
	original.Interactions = interactions
	transcript, err := j.checkConverted(original, by)
	for _, exchange := range transcript {
		kept.add(exchange, 0)
	}
	return kept, err
}

// checkConverted finds a credential in the original, wherever the conversion leaves it.
func (j *judge) checkConverted(original *cassettes.Cassette, by stub.Rules) (stub.Transcript, error) {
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
