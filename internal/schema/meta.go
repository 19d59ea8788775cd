package schema

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// MetaError reports how the schema, as written, fails the draft 2020-12
// metaschema, or nil if it passes. Regular expressions and formats are not
// examined.
func (s *Schema) MetaError() error {
	s.metaOnce.Do(func() {
		root, err := parse([]byte(s.source))
		if err != nil {
			if !errors.Is(err, errLimit) {
				s.metaErr = malformed(err)
			}
		} else if f := checkMeta(root); f != nil {
			s.metaErr = f
		}
	})
	return s.metaErr
}

// A shape is what the metaschema demands of one keyword's value. Checking
// shapes directly is far cheaper than running the metaschema; a property test
// holds the two to the same verdicts.
type shape struct {
	want  string
	fits  func(any) bool
	holds holding
}

// holding says where a keyword's value has subschemas.
type holding int

const (
	noSchemas holding = iota
	oneSchema
	schemaList
	schemaMap
)

var typeNames = []string{"string", "number", "integer", "boolean", "array", "object", "null"}

var shapes = sync.OnceValue(func() map[string]shape {
	anchor := regexp.MustCompile(`^[A-Za-z_][-A-Za-z0-9._]*$`)
	table := map[string]shape{}
	add := func(keywords, want string, holds holding, fits func(any) bool) {
		for keyword := range strings.FieldsSeq(keywords) {
			table[keyword] = shape{want, fits, holds}
		}
	}
	add("items contains additionalProperties propertyNames if then else not unevaluatedItems unevaluatedProperties contentSchema",
		"a schema", oneSchema, isSchema)
	add("prefixItems allOf anyOf oneOf", "a non-empty array of schemas", schemaList, func(v any) bool {
		list, _ := v.([]any)
		return len(list) > 0
	})
	add("properties patternProperties dependentSchemas $defs definitions", "an object", schemaMap, is[object])
	add("dependencies", "an object of schemas or arrays of distinct strings", schemaMap,
		objectOf(func(v any) bool { return isSchema(v) || isStringSet(v) }))
	add("$schema $ref $dynamicRef $recursiveRef $comment title description pattern format contentEncoding contentMediaType",
		"a string", noSchemas, is[string])
	add("uniqueItems deprecated readOnly writeOnly", "a boolean", noSchemas, is[bool])
	add("enum examples", "an array", noSchemas, is[[]any])
	add("required", "an array of distinct strings", noSchemas, isStringSet)
	add("dependentRequired", "an object of arrays of distinct strings", noSchemas, objectOf(isStringSet))
	add("$vocabulary", "an object of booleans", noSchemas, objectOf(is[bool]))
	add("type", "one of "+strings.Join(typeNames, ", ")+", or an array of them", noSchemas, isType)
	add("minimum maximum exclusiveMinimum exclusiveMaximum", "a number", noSchemas, func(v any) bool {
		return typeOf(v) == "number"
	})
	add("multipleOf", "a positive number", noSchemas, func(v any) bool {
		r := rational(v)
		return r != nil && r.Sign() > 0
	})
	add(countKeywords, "a non-negative integer", noSchemas, func(v any) bool {
		r := rational(v)
		return r != nil && r.IsInt() && r.Sign() >= 0
	})
	add("$anchor $dynamicAnchor $recursiveAnchor", "an anchor name", noSchemas, func(v any) bool {
		name, _ := v.(string)
		return anchor.MatchString(name)
	})
	add("$id", "a URI without a fragment", noSchemas, func(v any) bool {
		id, ok := v.(string)
		return ok && !strings.Contains(strings.TrimSuffix(id, "#"), "#")
	})
	return table
})

const countKeywords = "minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties"

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func isSchema(v any) bool { return is[object](v) || is[bool](v) }

func objectOf(fits func(any) bool) func(any) bool {
	return func(v any) bool {
		o, ok := v.(object)
		return ok && !slices.ContainsFunc(o, func(m member) bool { return !fits(m.value) })
	}
}

func isStringSet(v any) bool {
	list, ok := v.([]any)
	seen := map[string]bool{}
	for _, item := range list {
		s, isString := item.(string)
		if !isString || seen[s] {
			return false
		}
		seen[s] = true
	}
	return ok
}

func isType(v any) bool {
	unknown := func(v any) bool {
		name, _ := v.(string)
		return !slices.Contains(typeNames, name)
	}
	if list, ok := v.([]any); ok {
		return len(list) > 0 && !slices.ContainsFunc(list, unknown) && isStringSet(v)
	}
	return !unknown(v)
}

func checkMeta(v any) *fault {
	if !isSchema(v) {
		return faultf("expected a schema, got %s", appendJSON(nil, v))
	}
	o, _ := v.(object)
	for _, m := range o {
		if f := checkKeyword(m); f != nil {
			return f.under(m.name)
		}
	}
	return nil
}

func checkKeyword(keyword member) *fault {
	shape, known := shapes()[keyword.name]
	if known && !shape.fits(keyword.value) {
		return faultf("expected %s, got %s", shape.want, appendJSON(nil, keyword.value))
	}
	switch shape.holds {
	case oneSchema:
		return checkMeta(keyword.value)
	case schemaList:
		for i, item := range keyword.value.([]any) {
			if f := checkMeta(item); f != nil {
				return f.under(strconv.Itoa(i))
			}
		}
	case schemaMap:
		for _, m := range keyword.value.(object) {
			if keyword.name == "dependencies" && is[[]any](m.value) {
				continue
			}
			if f := checkMeta(m.value); f != nil {
				return f.under(m.name)
			}
		}
	}
	return nil
}
