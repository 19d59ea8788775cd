// Package schema validates tool arguments against a JSON Schema and generates
// arguments that fit one. It never reads a file or the network.
package schema

import (
	"fmt"
	"sync"
)

// Limits. Past one, Example returns an error, and Validate and MetaError,
// which never blame what they could not examine, return nil.
const (
	// MaxSchemaBytes bounds the size of a schema.
	MaxSchemaBytes = 4 << 20
	// maxSubschemas bounds the number of schemas within a schema.
	maxSubschemas = 20_000
	// MaxNesting bounds JSON nesting, in schemas and arguments, and how many
	// schemas validation may be inside at once, counting each $ref.
	MaxNesting = 256
	// maxNumberDigits bounds both the length and the exponent of a number.
	maxNumberDigits = 1000
	// maxPatternSize bounds the instructions in all of a schema's patterns.
	// Patterns past it are not enforced.
	maxPatternSize = 200_000
	// maxExampleBytes bounds the size of generated arguments.
	maxExampleBytes = 1 << 20
	// maxExampleDepth bounds the nesting of generated arguments.
	maxExampleDepth = 32
	// maxSteps bounds the work of one attempt to generate arguments, and of a
	// validation, which also gets stepsPerByte for each byte of arguments.
	maxSteps = 200_000
	// maxCacheBytes bounds the estimated memory of cached schemas.
	maxCacheBytes = 32 << 20

	stepsPerByte = 8
)

// Schema is a JSON Schema. It is safe for concurrent use.
type Schema struct {
	source string

	metaOnce sync.Once
	metaErr  error

	compileOnce sync.Once
	validator   *validator
	compileErr  error

	examples sync.Map // exampleKey to example
}

var (
	anyObject = &Schema{source: `{"type":"object"}`}
	oversized = func() *Schema {
		s := &Schema{source: "true"}
		s.compileOnce.Do(func() { s.compileErr = fmt.Errorf("it is over %d bytes", MaxSchemaBytes) })
		return s
	}()
)

// Compile returns the schema written in raw, in any draft from 4 on or in
// Gemini's or OpenAPI's dialect. Empty input and null mean any object. Results
// are cached by content, raw is not retained, and parsing waits for first use.
func Compile(raw []byte) *Schema {
	switch {
	case len(raw) == 0 || string(raw) == "null":
		return anyObject
	case len(raw) > MaxSchemaBytes:
		return oversized
	}
	return shared.get(raw)
}

func (s *Schema) compiled() (*validator, error) {
	s.compileOnce.Do(func() {
		if s.validator, s.compileErr = newValidator(s.source); s.compileErr == nil {
			shared.charge(4*len(s.source) + s.validator.weight)
		}
	})
	return s.validator, s.compileErr
}
