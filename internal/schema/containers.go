package schema

import (
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

func (g *generator) object(all conjunction, at site) (any, *fault) {
	names, required := all.properties()
	least, most := all.counts(func(s *jsonschema.Schema) (int, int) { return s.MinProperties, s.MaxProperties })
	if least > maxSteps || !g.work.spend(len(names)*len(all)/4) {
		return nil, faultf("it needs too many properties")
	}
	values := map[string]any{}
	add := func(name string) *fault {
		value, f := g.value(all.property(name), site{name, at.n, at.depth + 1})
		if f != nil {
			return f.under(name)
		}
		values[name] = value
		g.bytes += len(name) + len(`"":,`)
		return nil
	}
	variedBefore := g.varied
	for _, name := range names {
		if required[name] {
			if f := add(name); f != nil {
				return nil, f
			}
		}
	}

	// Optional properties are added only to meet minProperties, to make calls
	// differ, or to hold the flavour.
	spare := 0
	if g.varied == variedBefore && !g.minimal {
		spare = maxOptional
	}
	seeksFlavour := func() bool { return g.useOptional && g.wantsFlavour() }
	for _, name := range names {
		if len(values) >= most || len(values) >= least && spare == 0 && !seeksFlavour() {
			break
		}
		before, needed := g.progress, len(values) < least
		if required[name] || all.dependents(name) != nil || add(name) != nil {
			continue
		}
		switch {
		case needed || g.placed != before.placed:
		case spare > 0 && g.varied > before.varied:
			spare--
		default:
			delete(values, name)
			g.progress = before
		}
	}

	// A map gets one entry, but a tool without parameters is given none.
	isMap := len(names) == 0 && (at.depth > 0 || slices.ContainsFunc(all, func(s *jsonschema.Schema) bool {
		return is[*jsonschema.Schema](s.AdditionalProperties) || len(s.PatternProperties) > 0
	}))
	goal := least
	if isMap && !g.minimal {
		goal = max(least, min(1, most))
	}
	for i, misses := 0, 0; len(values) < goal && misses < retries; i++ {
		name, ok := g.key(all, site{"key", at.n + i, at.depth + 1})
		if _, taken := values[name]; !ok || taken || add(name) != nil {
			misses++
		} else if _, declared := required[name]; !declared {
			names = append(names, name)
		}
	}
	if len(values) < least || len(values) > most {
		return nil, faultf("cannot meet minProperties and maxProperties")
	}
	o := make(object, 0, len(values))
	for _, name := range names {
		if value, ok := values[name]; ok {
			o = append(o, member{name, value})
		}
	}
	return o, nil
}

// key invents a property name.
func (g *generator) key(all conjunction, at site) (string, bool) {
	schemas := []*jsonschema.Schema{stringSchema(nil)}
	for _, s := range all {
		if s.PropertyNames != nil {
			schemas = append(schemas, s.PropertyNames)
		}
		if patterns := propertyPatterns(s); len(patterns) > 0 {
			schemas = append(schemas, stringSchema(patterns[at.n%len(patterns)]))
		}
	}
	before := g.progress
	g.placed, g.texts = true, [len(textKinds)]int{} // Flavours belong in values.
	value, f := g.value(schemas, at)
	g.progress = before
	name, ok := value.(string)
	return name, ok && f == nil
}

func (g *generator) array(all conjunction, at site) (any, *fault) {
	least, most := all.counts(func(s *jsonschema.Schema) (int, int) { return s.MinItems, s.MaxItems })
	goal, unique := 1, false
	for _, s := range all {
		tuple, _ := s.Items.([]*jsonschema.Schema)
		goal, unique = max(goal, len(tuple)), unique || s.UniqueItems
		if s.Contains != nil {
			least = max(least, s.MinContains)
		}
	}
	switch {
	case least > maxSteps:
		return nil, faultf("minItems %d is over the limit of %d", least, maxSteps)
	case least > most:
		return nil, faultf("minItems is above maxItems")
	case g.minimal:
		goal = 0
	}
	items, seen := []any{}, map[string]bool{}
	for misses := 0; len(items) < max(least, min(goal, most)); {
		var schemas []*jsonschema.Schema
		for _, s := range all {
			if sub := itemSchema(s, len(items)); sub != nil {
				schemas = append(schemas, sub)
			}
			if s.Contains != nil && len(items) < s.MinContains {
				schemas = append(schemas, s.Contains)
			}
		}
		// Items differ by n alone, so that they are distinct within tight bounds.
		before := g.progress
		item, f := g.value(schemas, site{at.name, at.n + len(items) + misses, at.depth + 1})
		g.numbers, g.texts = before.numbers, before.texts
		if f == nil && unique {
			text := string(appendJSON(nil, item))
			if seen[text] {
				if flag, ok := item.(bool); ok && !seen[strconv.FormatBool(!flag)] {
					item, text = !flag, strconv.FormatBool(!flag)
				} else if g.progress, misses = before, misses+1; misses < retries+least {
					continue
				} else {
					f = faultf("too few distinct values for uniqueItems")
				}
			}
			seen[text] = true
		}
		if f != nil && len(items) < least {
			return nil, f.under(strconv.Itoa(len(items)))
		} else if f != nil {
			break
		}
		items = append(items, item)
	}
	return items, nil
}
