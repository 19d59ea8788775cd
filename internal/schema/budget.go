package schema

import (
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A budget is the number of steps of work still allowed.
type budget int

func (b *budget) spend(steps int) bool {
	*b -= budget(steps)
	return *b >= 0
}

// covers spends what validating value would cost, and reports whether that was
// affordable. The library cannot be interrupted and tries every branch of every
// union, so a small schema can cost it exponential time.
func (b *budget) covers(s *jsonschema.Schema, value any, depth int) bool {
	if s == nil {
		return true
	}
	// The library takes quadratic time in the depth to locate each error.
	if depth > MaxNesting || !b.spend(1+depth*depth/256) {
		return false
	}
	if t := typeOf(value); len(s.Types) > 0 && !slices.Contains(s.Types, t) &&
		(t != "number" || !slices.Contains(s.Types, "integer")) {
		return true
	}
	ok := b.spend((len(s.Enum) + len(s.Required) + len(s.Properties) + len(s.Dependencies) + len(s.DependentRequired)) / 16)
	visit := func(value any, schemas ...*jsonschema.Schema) {
		for _, sub := range schemas {
			ok = ok && b.covers(sub, value, depth+1)
		}
	}
	visit(value, s.Ref, s.RecursiveRef, s.DynamicRef, s.Not, s.If, s.Then, s.Else)
	visit(value, s.AllOf...)
	visit(value, s.AnyOf...)
	visit(value, s.OneOf...)
	switch value := value.(type) {
	case string:
		if s.Pattern != nil {
			ok = ok && b.spend(len(value)/32)
		} else if s.MinLength >= 0 || s.MaxLength >= 0 {
			ok = ok && b.spend(len(value)/1024)
		}
	case []any:
		for i, item := range value {
			if ok = ok && b.spend(1); !ok {
				break
			}
			visit(item, itemSchema(s, i), s.Contains, s.UnevaluatedItems)
		}
	case map[string]any:
		for name, member := range value {
			if ok = ok && b.spend(1+len(s.PatternProperties)); !ok {
				break
			}
			dependency, _ := s.Dependencies[name].(*jsonschema.Schema)
			visit(value, dependency, s.DependentSchemas[name])
			if s.PropertyNames != nil {
				visit(name, s.PropertyNames)
			}
			visit(member, s.UnevaluatedProperties)
			visit(member, propertySchemas(nil, s, name)...)
		}
	}
	return ok
}

var never = func() *jsonschema.Schema {
	no := false
	return &jsonschema.Schema{Always: &no}
}()

// additional reads an "additional" keyword, which is a schema or a boolean.
func additional(keyword any) *jsonschema.Schema {
	if keyword == false {
		return never
	}
	s, _ := keyword.(*jsonschema.Schema)
	return s
}

// itemSchema returns the schema that s applies to item i, if any.
func itemSchema(s *jsonschema.Schema, i int) *jsonschema.Schema {
	tuple, ok := s.Items.([]*jsonschema.Schema)
	switch {
	case !ok:
		return additional(s.Items)
	case i < len(tuple):
		return tuple[i]
	}
	return additional(s.AdditionalItems)
}

// propertySchemas appends the schemas that s applies to a property.
func propertySchemas(schemas []*jsonschema.Schema, s *jsonschema.Schema, name string) []*jsonschema.Schema {
	before := len(schemas)
	if sub := s.Properties[name]; sub != nil {
		schemas = append(schemas, sub)
	}
	for _, pattern := range propertyPatterns(s) {
		if pattern.MatchString(name) {
			schemas = append(schemas, s.PatternProperties[pattern])
		}
	}
	if sub := additional(s.AdditionalProperties); sub != nil && len(schemas) == before {
		schemas = append(schemas, sub)
	}
	return schemas
}
