package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"github.com/stretchr/testify/require"
)

func decode(t require.TestingT, raw []byte) (v any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&v))
	return v
}

// referenceSchema compiles a schema as written, with formats enforced and none
// of this package's rewriting. It returns nil if the library refuses it.
func referenceSchema(source string) *jsonschema.Schema {
	// It refuses some, such as a nested "anyOf": null, by panicking.
	defer func() { _ = recover() }()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	compiler.LoadURL = func(string) (io.ReadCloser, error) { return nil, errors.New("not read") }
	if compiler.AddResource(resourceURL, strings.NewReader(source)) != nil {
		return nil
	}
	s, _ := compiler.Compile(resourceURL)
	return s
}

// passesMetaschema runs the real metaschema, which the library has built in.
func passesMetaschema(t require.TestingT, source string) bool {
	meta := jsonschema.MustCompile("https://json-schema.org/draft/2020-12/schema")
	var onlyFormats func(*jsonschema.ValidationError) bool
	onlyFormats = func(e *jsonschema.ValidationError) bool {
		if strings.HasSuffix(e.KeywordLocation, "/anyOf") {
			return slices.ContainsFunc(e.Causes, onlyFormats)
		}
		for _, cause := range e.Causes {
			if !onlyFormats(cause) {
				return false
			}
		}
		return len(e.Causes) > 0 || strings.HasSuffix(e.KeywordLocation, "/format")
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](meta.Validate(decode(t, []byte(source))))
	return !failed || onlyFormats(failure)
}
