package assert

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/secret"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/stub"
)

// UpdateVariable names the environment variable that, set to 1, makes
// [RequestGolden] write its file.
const UpdateVariable = "STEPTWO_UPDATE"

// ofStep makes a check of the body of a step's last attempt.
func ofStep(step int, check func(body []byte) string) func(stub.Transcript) string {
	return func(transcript stub.Transcript) string {
		if problem := unreached(transcript, step); problem != "" {
			return problem
		}
		var found *stub.Exchange
		for _, exchange := range withoutAsides(transcript) {
			if exchange.Step != step {
				continue
			}
			if found != nil && found.Conversation != 0 && found.Conversation != exchange.Conversation {
				return fmt.Sprintf("conversations %d and %d both have a step %d; choose one with Conversation", found.Conversation, exchange.Conversation, step)
			}
			found = &exchange
		}
		if found == nil {
			return fmt.Sprintf("the transcript no longer holds step %d", step)
		}
		return check(found.Request.Body)
	}
}

// RequestGolden expects a step's request to mean the same as the JSON in a
// file. Key order and spacing do not count. The file is written without
// secrets, and any secret then matches in their places. See [UpdateVariable].
func RequestGolden(t TestingT, transcript stub.Transcript, step int, path string, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, ofStep(step, func(body []byte) string {
		const hint = "; run the test with " + UpdateVariable + "=1 to write it"
		var s secret.Scrubber
		s.Learn(body)
		clean := s.Scrub(string(body))
		if update, _ := strconv.ParseBool(os.Getenv(UpdateVariable)); update {
			if err := writeGolden(path, []byte(clean)); err != nil {
				return fmt.Sprintf("writing %s: %v", path, err)
			}
		}
		want, err := readGolden(path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return path + " does not exist" + hint
		case err != nil:
			return fmt.Sprintf("reading %s: %v", path, err)
		case !jsontree.Same(want, clean) && !jsontree.Same(want, string(body)): // the file may hold its secrets
			return fmt.Sprintf("step %d differs from %s%s %s", step, path, hint, diff(want, string(body), scrubber(transcript)))
		}
		return ""
	}))
}

func readGolden(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if data, err = textfile.Decode(data); err != nil {
		return "", err
	}
	doc, err := jsontree.Parse(data)
	if err != nil {
		return "", err
	}
	doc.Release()
	return string(data), nil
}

func writeGolden(path string, body []byte) error {
	var indented bytes.Buffer
	if err := json.Indent(&indented, bytes.TrimSpace(body), "", "  "); err != nil {
		return err
	}
	indented.WriteByte('\n')
	return textfile.Replace(path, goldenFile, func(w io.Writer) error {
		_, err := indented.WriteTo(w)
		return err
	})
}

// goldenFile need not be valid JSON, so that an update mends a merge conflict.
var goldenFile = textfile.Kind{Name: "a request's body", Holds: func(r io.Reader) bool {
	const history = `"(?:messages|contents)"\s*:\s*\[|"(?:input|previous_response_id)"\s*:\s*["[]|"prompt"\s*:\s*\{`
	data, _ := io.ReadAll(textfile.NewReader(r))
	return regexp.MustCompile(`\A\s*(?:<{7}.*\s*)?\{(?:\s*\}|(?s:.*?)(?:` + history + `))`).Match(data)
}}

// RequestSchema expects a step's request to satisfy a JSON Schema, given as
// [CalledWith] takes arguments. No $ref is fetched from a file or URL.
func RequestSchema(t TestingT, transcript stub.Transcript, step int, jsonSchema any, msgAndArgs ...any) bool {
	if h, ok := t.(helper); ok {
		h.Helper()
	}
	return expect(t, transcript, msgAndArgs, ofStep(step, func(body []byte) string {
		text, err := jsonText(jsonSchema)
		if err != nil {
			return fmt.Sprintf("the schema is not JSON: %v", err)
		}
		compiled, err := compile(text)
		if err != nil {
			return fmt.Sprintf("the schema cannot be used: %v", err)
		}
		var request any
		if !decode(string(body), &request) {
			return fmt.Sprintf("step %d is nested too deeply to validate", step)
		}
		err = compiled.Validate(request)
		if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
			return fmt.Sprintf("step %d breaks the schema:\n%s", step, strings.Join(slices.Sorted(slices.Values(causes(failure))), "\n"))
		} else if err != nil {
			return fmt.Sprintf("the schema cannot be used: %v", err)
		}
		return ""
	}))
}

// compile refuses a flawed schema. Tools' schemas are read leniently instead,
// which here would pass any request.
func compile(text string) (*jsonschema.Schema, error) {
	const address = "schema:///request.json"
	compiler := jsonschema.NewCompiler()
	compiler.LoadURL = func(ref string) (io.ReadCloser, error) {
		return nil, fmt.Errorf("$ref %q is outside the schema, and is never read", ref)
	}
	if err := compiler.AddResource(address, strings.NewReader(text)); err != nil {
		return nil, err
	}
	return compiler.Compile(address)
}

func causes(failure *jsonschema.ValidationError) (lines []string) {
	if len(failure.Causes) == 0 {
		return []string{phrase.Printable(fmt.Sprintf("at %q: %s", failure.InstanceLocation, failure.Message))}
	}
	for _, cause := range failure.Causes {
		lines = append(lines, causes(cause)...)
	}
	return lines
}
