package schema

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// FromGemini rewrites a schema in the dialect of Gemini's `parameters` as
// compact, plain JSON Schema, keeping key order and exact numbers. Plain JSON
// Schema keeps its meaning, and what is not JSON is returned unchanged.
func FromGemini(raw []byte) []byte {
	root, err := parse(raw)
	if err != nil {
		return bytes.Clone(raw)
	}
	return appendJSON(make([]byte, 0, len(raw)), fromGemini(root))
}

var geminiNames = [][2]string{
	{"type_", "type"}, {"format_", "format"}, {"any_of", "anyOf"}, {"one_of", "oneOf"}, {"all_of", "allOf"},
	{"min_items", "minItems"}, {"max_items", "maxItems"}, {"min_length", "minLength"}, {"max_length", "maxLength"},
	{"min_properties", "minProperties"}, {"max_properties", "maxProperties"}, {"prefix_items", "prefixItems"},
	{"additional_properties", "additionalProperties"}, {"defs", "$defs"},
}

func fromGemini(v any) any {
	o, ok := v.(object)
	if !ok {
		return v
	}
	for _, names := range geminiNames {
		o.rename(names[0], names[1])
	}
	if ref, _ := o.get("ref").(string); strings.HasPrefix(ref, "#") {
		o.rename("ref", "$ref")
	}
	if ref, _ := o.get("$ref").(string); strings.HasPrefix(ref, "#/defs/") {
		o.set("$ref", "#/$"+ref[len("#/"):])
	}
	o.remove("propertyOrdering", "property_ordering")
	if o.has("example") && !o.has("examples") {
		o.set("example", []any{o.get("example")})
		o.rename("example", "examples")
	}
	for keyword := range strings.FieldsSeq(countKeywords + " minimum maximum") {
		if o.has(keyword) {
			o.set(keyword, unquoteNumber(o.get(keyword)))
		}
	}
	o = plainTypes(o)
	rewriteSubschemas(o, fromGemini)

	nullable := o.get("nullable") == true
	o.remove("nullable")
	if nullable {
		return orNull(o)
	}
	return o
}

func plainTypes(o object) object {
	written := o.get("type")
	switch t := written.(type) {
	case json.Number:
		// The protobuf enum counts from 1, in the order of typeNames.
		if i, err := strconv.Atoi(string(t)); err == nil && i >= 1 && i <= len(typeNames) {
			o.set("type", typeNames[i-1])
		} else if t == "0" {
			o.remove("type")
		}
	case string:
		if o.set("type", strings.ToLower(t)); strings.EqualFold(t, "TYPE_UNSPECIFIED") {
			o.remove("type")
		}
	case []any:
		for i, item := range t {
			if name, ok := item.(string); ok {
				t[i] = strings.ToLower(name)
			}
		}
	}
	// Gemini's enums hold only strings, even for numeric types.
	if t := o.get("type"); t == "integer" || t == "number" {
		values, _ := o.get("enum").([]any)
		for i := range values {
			values[i] = unquoteNumber(values[i])
		}
	}
	if o.get("format") == "enum" {
		o.remove("format")
	}
	return o
}

func unquoteNumber(v any) any {
	if text, ok := v.(string); ok {
		if number, _ := parse([]byte(text)); is[json.Number](number) {
			return number
		}
	}
	return v
}

// orNull widens a schema to accept null.
func orNull(o object) object {
	null := object{{"type", "null"}}
	if slices.ContainsFunc([]string{"$ref", "allOf", "oneOf", "const", "not"}, o.has) {
		// Definitions stay where references expect them.
		outer := slices.DeleteFunc(slices.Clone(o), func(m member) bool { return m.name != "$defs" && m.name != "definitions" })
		o.remove("$defs", "definitions")
		return append(outer, member{"anyOf", []any{o, null}})
	}
	if name, ok := o.get("type").(string); ok && name != "null" {
		o.set("type", []any{name})
	}
	if types, ok := o.get("type").([]any); ok && !slices.Contains(types, "null") {
		o.set("type", append(types, "null"))
	}
	if values, ok := o.get("enum").([]any); ok && !slices.Contains(values, nil) {
		o.set("enum", append(values, nil))
	}
	if branches, ok := o.get("anyOf").([]any); ok {
		o.set("anyOf", append(branches, null))
	}
	return o
}

// rewriteSubschemas replaces whatever stands where o should have a subschema.
func rewriteSubschemas(o object, rewrite func(any) any) {
	for i, keyword := range o {
		holds := shapes()[keyword.name].holds
		switch {
		case keyword.name == "additionalItems":
			holds = oneSchema
		case keyword.name == "items" && is[[]any](keyword.value):
			holds = schemaList
		}
		switch holds {
		case oneSchema:
			o[i].value = rewrite(keyword.value)
		case schemaList:
			list, _ := keyword.value.([]any)
			for j := range list {
				list[j] = rewrite(list[j])
			}
		case schemaMap:
			members, _ := keyword.value.(object)
			for j, m := range members {
				if keyword.name != "dependencies" || !is[[]any](m.value) {
					members[j].value = rewrite(m.value)
				}
			}
		}
	}
}
