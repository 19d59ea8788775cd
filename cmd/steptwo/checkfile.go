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
	"github.com/steptwo/steptwo/internal/judge"
	"github.com/steptwo/steptwo/internal/report"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/stub"
	"github.com/steptwo/steptwo/stub/wire"
)

// stdinPath is the argument that stands for standard input.
const stdinPath = "-"

var errOtherFile = errors.New("neither a cassette nor the body of a request for a model's turn")

// A fileChecker checks one file at a time. It is safe for concurrent use.
type fileChecker struct {
	rulesFor func(path string) judge.Rules
	api      wire.API
	as       convert.Options
	stdin    io.Reader
	// keep is copied for each file.
	keep keeper
}

// A checked is a file's result, and the number of its lines that held nothing to judge.
type checked struct {
	report.Result
	otherLines int
}

func (f *fileChecker) check(in folder.File) checked {
	kept, err := f.file(in)
	// The report names the file.
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return checked{Result: report.Result{File: in.Path, Err: err}}
	}
	return checked{kept.result(in.Path), kept.otherLines}
}

func (f *fileChecker) file(in folder.File) (keeper, error) {
	source := f.stdin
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
	read, by := f.cassette, f.rulesFor(in.Path)
	if f.as.Provider != "" {
		read = f.converted
	}
	kept, err := read(in.Path, content, by)
	// Data sets are JSON Lines too, so one that is empty, cut or elsewhere is not taken for a cassette.
	other := errors.Is(err, cassettes.ErrNotCassette)
	if !other && (err == nil || kept.requests > 0 || !folder.IsLines(in.Path)) {
		return kept, err
	}
	unread := err
	if isLines(in.Path, content) {
		kept, err = f.lines(in.Path, content, by)
	} else {
		var exchange stub.Exchange
		exchange, err = f.request(content, in.InFolder, by)
		kept.add(exchange, 0)
	}
	switch {
	case !errors.Is(err, errOtherFile) || in.InFolder:
		return kept, err
	case !other:
		return kept, unread
	}
	return kept, fmt.Errorf("%w. `check` also reads a request's body, and JSON Lines of requests or transcripts in an API's own form", unread)
}

var errCredential = errors.New("the cassette holds a credential")

// scanQuotable calls start, and then each for one interaction at a time. At the
// first credential it starts again with scrubbed ones, since whatever was made of
// the others may quote an echo of it.
func scanQuotable(name string, file *io.SectionReader, start func() error, each func(cassettes.Interaction, []cassettes.Secret) error) error {
	if err := start(); err != nil {
		return err
	}
	_, err := cassettes.Scan(name, file, file.Size(), func(in cassettes.Interaction) error {
		if len(in.Secrets()) > 0 {
			return errCredential
		}
		return each(in, nil)
	})
	if errors.Is(err, errCredential) {
		if err = start(); err == nil {
			_, err = cassettes.ScanScrubbed(name, file, file.Size(), each)
		}
	}
	return err
}

func (f *fileChecker) cassette(name string, file *io.SectionReader, by judge.Rules) (kept keeper, _ error) {
	var checker *judge.Judge
	err := scanQuotable(name, file, func() (err error) {
		kept = f.keep
		checker, err = judge.Offline(by)
		return err
	}, func(in cassettes.Interaction, secrets []cassettes.Secret) error {
		kept.add(checker.Recorded(&in, secrets...).Exchange, len(in.Request.Body)+len(in.Response.Body))
		return nil
	})
	if err == nil {
		kept.conclude(checker)
	}
	return kept, err
}

// request judges a bare body. One that was found in a folder must look like a
// request, since fixtures of all kinds have "messages" or "input".
func (f *fileChecker) request(file io.Reader, found bool, by judge.Rules) (none stub.Exchange, _ error) {
	body, err := io.ReadAll(textfile.NewReader(file))
	switch {
	case err != nil:
		return none, err
	case api.FirstByte(body) != '{' || found && !resemblesRequest(body) || all.IsReply(body):
		return none, errOtherFile
	}
	body, in, err := f.bodyAs(body, f.api, &by)
	if err != nil {
		return none, err
	}
	exchange, err := judge.CheckRequest(body, in, by)
	if errors.Is(err, judge.ErrNotRequest) {
		err = errOtherFile
	}
	return exchange, err
}

// bodyAs converts a bare body for the provider that --as names, if any, and has that provider judge it.
func (f *fileChecker) bodyAs(body []byte, in wire.API, by *judge.Rules) ([]byte, wire.API, error) {
	if f.as.Provider == "" {
		return body, in, nil
	}
	by.Provider = f.as.Provider
	body, _, err := convert.JSON(body, convert.Options{From: in, To: f.as.To, Provider: f.as.Provider})
	return body, f.as.To, err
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
func (f *fileChecker) converted(name string, file *io.SectionReader, by judge.Rules) (keeper, error) {
	kept := f.keep
	var interactions []cassettes.Interaction
	original, err := cassettes.Scan(name, file, file.Size(), func(in cassettes.Interaction) error {
		interactions = append(interactions, in)
		return nil
	})
	if err != nil {
		return kept, err
	}
	original.Interactions = interactions
	moved, _, err := convert.Cassette(original, f.as)
	if err != nil {
		return kept, err
	}
	// A credential counts where the original has it, wherever the conversion leaves it.
	by.Provider = f.as.Provider
	transcript, err := judge.CheckWith(moved, original.Secrets(), by)
	for _, exchange := range transcript {
		kept.add(exchange, 0)
	}
	return kept, err
}
