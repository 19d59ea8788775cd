package schema

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v5"
)

// Validate reports, in one line, where and how JSON arguments break the schema.
// It returns nil if they fit, if the schema cannot be compiled, or if either is
// past a limit. Formats, malformed keywords, references that lead nowhere and
// patterns that Go cannot run are not enforced.
func (s *Schema) Validate(args []byte) error {
	v, err := s.compiled()
	if err != nil {
		return nil
	}
	value, err := parse(args)
	if errors.Is(err, errLimit) {
		return nil
	} else if err != nil {
		return malformed(err)
	}
	work := budget(maxSteps + stepsPerByte*len(args))
	if f := v.check(v.root, unordered(value), &work); f != nil && f != tooComplex {
		return f
	}
	return nil
}

var tooComplex = faultf("the schema is too recursive or branches too much (limits: %d deep, %d steps)", MaxNesting, maxSteps)

// check returns tooComplex if validation would not fit in the budget.
func (v *validator) check(s *jsonschema.Schema, value any, work *budget) *fault {
	if !work.covers(s, value, 0) {
		return tooComplex
	}
	err := s.Validate(value)
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return v.explain(failure)
	}
	return tooComplex
}

// explain picks the most telling cause of a failure, the same on every run.
// It returns nil if a constraint that we left out may be to blame.
func (v *validator) explain(failure *jsonschema.ValidationError) *fault {
	keyword := path.Base(failure.KeywordLocation)
	if failure.Message == "" || failure.Message == "not allowed" {
		keyword = "" // The location names a schema, not one of its keywords.
	}
	if v.loosened && (slices.Contains([]string{"not", "then", "else", "maxContains"}, keyword) ||
		keyword == "oneOf" && len(failure.Causes) == 0) {
		return nil
	}
	place, _ := url.PathUnescape(failure.InstanceLocation)
	if len(failure.Causes) == 0 || keyword == "minContains" {
		return &fault{jsontext.Pointer(place), v.reword(failure, keyword)}
	}
	var faults []*fault
	for _, cause := range failure.Causes {
		if f := v.explain(cause); f != nil {
			faults = append(faults, f)
		}
	}
	union := keyword == "anyOf" || keyword == "oneOf"
	switch {
	case len(faults) == 0 || union && len(faults) < len(failure.Causes):
		return nil
	case union:
		return nearestBranch(jsontext.Pointer(place), faults)
	}
	// A wrong constant comes first, since it marks the wrong branch of a union.
	return slices.MinFunc(faults, func(a, b *fault) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.place, b.place), cmp.Compare(a.cause, b.cause))
	})
}

func rank(f *fault) int {
	if strings.HasPrefix(f.cause, "value must be") {
		return 0
	}
	return 1
}

// nearestBranch picks the fault of the union's branch that was probably meant.
func nearestBranch(place jsontext.Pointer, faults []*fault) *fault {
	var types []string
	var got string
	var nearest *fault
	for _, f := range faults {
		expected, seen, wrongType := strings.Cut(strings.TrimPrefix(f.cause, "expected "), ", got ")
		if wrongType && f.place == place {
			if got = seen; !slices.Contains(types, expected) && len(types) < len(typeNames) {
				types = append(types, expected)
			}
		} else if nearest == nil || rank(f) > rank(nearest) {
			nearest = f
		}
	}
	if nearest != nil {
		return nearest
	}
	return &fault{place, "expected " + strings.Join(types, " or ") + ", got " + got}
}

// reword steadies the library's message, which lists names in random order,
// rounds bounds and quotes numbers.
func (v *validator) reword(failure *jsonschema.ValidationError, keyword string) string {
	written := func() any {
		_, pointer, _ := strings.Cut(failure.AbsoluteKeywordLocation, "#")
		value, _ := resolve(v.document(), "#"+pointer)
		return value
	}
	switch keyword {
	case "type":
		return strings.Replace(failure.Message, ", but got ", ", got ", 1)
	case "additionalProperties":
		names := strings.TrimSuffix(strings.TrimPrefix(failure.Message, "additionalProperties "), " not allowed")
		return "unknown properties: " + strings.Join(slices.Sorted(strings.SplitSeq(names, ", ")), ", ")
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum":
		var relation, rounded, got string
		if _, err := fmt.Sscanf(failure.Message, "must be %s %s but found %s", &relation, &rounded, &got); err == nil {
			return fmt.Sprintf("must be %s %v, got %s", relation, written(), got)
		}
	case "const":
		return "value must be " + string(appendJSON(nil, written()))
	case "enum":
		const shown = 20
		values, _ := written().([]any)
		var texts []string
		for _, value := range values[:min(len(values), shown)] {
			texts = append(texts, string(appendJSON(nil, value)))
		}
		if len(values) > shown {
			texts = append(texts, "…")
		} else if len(values) == 1 {
			return "value must be " + texts[0]
		}
		return "value must be one of " + strings.Join(texts, ", ")
	}
	return failure.Message
}
