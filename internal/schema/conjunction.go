package schema

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// A conjunction is the schemas that one value must fit at once.
type conjunction []*jsonschema.Schema

// with adds schemas and all that they include by $ref and allOf. It reports
// whether the budget sufficed.
func (c conjunction) with(work *budget, schemas ...*jsonschema.Schema) (conjunction, bool) {
	c = slices.Clone(c)
	var add func(s *jsonschema.Schema)
	add = func(s *jsonschema.Schema) {
		if s == nil || !work.spend(1+len(c)/16) || slices.Contains(c, s) {
			return
		}
		c = append(c, s)
		add(s.Ref)
		for _, part := range s.AllOf {
			add(part)
		}
		for _, name := range s.Required {
			dependency, _ := s.Dependencies[name].(*jsonschema.Schema)
			add(dependency)
			add(s.DependentSchemas[name])
		}
	}
	for _, s := range schemas {
		add(s)
	}
	return c, *work >= 0
}

// types returns the types to try, with null last: those declared, or else those
// that the keywords hint at, or else all. Arguments are an object if they can be.
func (c conjunction) types(isRoot bool) []string {
	var declared, hinted []string
	for _, s := range c {
		if s.Always != nil && !*s.Always {
			return nil
		}
		declared = append(declared, s.Types...)
		switch {
		case s.Properties != nil || s.Required != nil || is[*jsonschema.Schema](s.AdditionalProperties):
			hinted = append(hinted, "object")
		case s.Items != nil || s.MinItems > 0 || s.Contains != nil:
			hinted = append(hinted, "array")
		case s.Minimum != nil || s.Maximum != nil || s.MultipleOf != nil:
			hinted = append(hinted, "number")
		case s.Pattern != nil || s.MinLength > 0:
			hinted = append(hinted, "string")
		}
	}
	if isRoot && c.allows("object") {
		return []string{"object"}
	}
	wanted := typeNames
	if declared != nil {
		wanted = declared
	} else if hinted != nil {
		wanted = hinted
	}
	var types []string
	for _, t := range wanted {
		if t != "null" && !slices.Contains(types, t) && c.allows(t) {
			types = append(types, t)
		}
	}
	if slices.Contains(wanted, "null") && c.allows("null") {
		types = append(types, "null")
	}
	return types
}

func (c conjunction) allows(t string) bool {
	return !slices.ContainsFunc(c, func(s *jsonschema.Schema) bool {
		return len(s.Types) > 0 && !slices.Contains(s.Types, t) && (t != "integer" || !slices.Contains(s.Types, "number"))
	})
}

func (c conjunction) declares(t string) bool {
	return slices.ContainsFunc(c, func(s *jsonschema.Schema) bool { return slices.Contains(s.Types, t) })
}

// properties returns the declared and the required names, in the order written.
func (c conjunction) properties() (names []string, required map[string]bool) {
	required = map[string]bool{}
	add := func(list []string, isRequired bool) {
		for _, name := range list {
			if _, seen := required[name]; !seen {
				names = append(names, name)
			}
			required[name] = required[name] || isRequired
		}
	}
	for _, s := range c {
		if order := notesOf(s).order; order != nil {
			add(order, false)
		} else {
			add(slices.Sorted(maps.Keys(s.Properties)), false)
		}
	}
	for _, s := range c {
		add(s.Required, true)
	}
	// Names are appended as we go, so that dependencies of dependencies count.
	pending := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !required[name] })
	for i := 0; i < len(pending); i++ {
		for _, name := range c.dependents(pending[i]) {
			if !required[name] {
				add([]string{name}, true)
				pending = append(pending, name)
			}
		}
	}
	return names, required
}

// dependents returns the properties that must accompany the named one.
func (c conjunction) dependents(name string) (names []string) {
	for _, s := range c {
		old, _ := s.Dependencies[name].([]string)
		names = append(append(names, old...), s.DependentRequired[name]...)
	}
	return names
}

func (c conjunction) property(name string) (schemas []*jsonschema.Schema) {
	for _, s := range c {
		schemas = propertySchemas(schemas, s, name)
	}
	return schemas
}

// counts returns the tightest of a pair of bounds, which are -1 when absent.
func (c conjunction) counts(bounds func(*jsonschema.Schema) (int, int)) (least, most int) {
	most = maxExampleBytes
	for _, s := range c {
		low, high := bounds(s)
		if least = max(least, low); high >= 0 {
			most = min(most, high)
		}
	}
	return least, most
}

// listed returns the values of the first const or enum, if there is one.
func (c conjunction) listed() []any {
	for _, s := range c {
		if len(s.Constant) > 0 {
			return s.Constant
		}
	}
	for _, s := range c {
		if len(s.Enum) > 0 {
			return s.Enum
		}
	}
	return nil
}

// unions returns each set of alternatives of which a value must fit one.
func (c conjunction) unions() (unions [][]*jsonschema.Schema) {
	for _, s := range c {
		for _, branches := range [][]*jsonschema.Schema{s.AnyOf, s.OneOf} {
			if len(branches) > 0 {
				unions = append(unions, branches)
			}
		}
		if s.If != nil {
			unions = append(unions, []*jsonschema.Schema{nil, s.Then, s.Else, s.If})
		}
	}
	return unions
}

func (c conjunction) format() string {
	for _, s := range c {
		if s.Format != "" {
			return s.Format
		}
	}
	return ""
}
