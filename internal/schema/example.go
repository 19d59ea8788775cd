package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Flavour asks Example for arguments that test one weakness of a loop.
type Flavour int

const (
	// Plain arguments are ordinary ones.
	Plain Flavour = iota
	// Unicode puts multibyte text, an emoji outside the BMP, quotes, a
	// backslash and a newline in a free string.
	Unicode
	// Long makes a free string longer than 64 KiB.
	Long
	// BigInteger puts 9007199254740993 + 2n, which no float64 can hold, in an
	// integer property.
	BigInteger
	// RepeatedDigits puts a run of at least four zeros in a number (10000 for
	// n = 0) or a free string, so that a stream can repeat a fragment.
	RepeatedDigits
	// Empty is {}.
	Empty
	// Invalid is a JSON object that breaks the schema.
	Invalid
)

// ErrNoRoom is wrapped by Example's error when the schema allows no arguments
// of the flavour. That error's text can be shown as the reason for a skip.
var ErrNoRoom = errors.New("the schema has no room")

var roomNeeded = map[Flavour]string{
	Unicode:        "Unicode text: it has no free string property",
	Long:           "a string of over 64 KiB: it has no free string property that long",
	BigInteger:     "an integer past 2^53: it has no integer property that large",
	RepeatedDigits: "repeated digits: it has no free number or string property",
	Empty:          "empty arguments: it refuses {}",
	Invalid:        "invalid arguments: it accepts wrong types, and missing and unknown properties",
}

func noRoom(flavour Flavour) error {
	return fmt.Errorf("%w for %s", ErrNoRoom, roomNeeded[flavour])
}

// rememberedExamples is how many values of n are memoised.
const rememberedExamples = 16

type exampleKey struct {
	n       int
	flavour Flavour
}

type example struct {
	args []byte
	err  error
}

// Example returns compact JSON arguments that validate, unless the flavour is
// Invalid. They depend only on the schema, n and the flavour, and differ with n
// wherever the schema allows, except in booleans. Values are chosen to be
// harmless to a real tool. The caller owns the result.
func (s *Schema) Example(n int, flavour Flavour) ([]byte, error) {
	if n < 0 || flavour < Plain || flavour > Invalid {
		return nil, fmt.Errorf("there is no example %d of flavour %d", n, flavour)
	}
	if n >= rememberedExamples {
		return s.generate(n, flavour)
	}
	key := exampleKey{n, flavour}
	known, ok := s.examples.Load(key)
	if !ok {
		args, err := s.generate(n, flavour)
		if known, ok = s.examples.LoadOrStore(key, example{args, err}); !ok {
			shared.charge(cap(args) + entryBytes)
		}
	}
	e := known.(example)
	return bytes.Clone(e.args), e.err
}

func (s *Schema) generate(n int, flavour Flavour) ([]byte, error) {
	v, err := s.compiled()
	if err != nil {
		return nil, fmt.Errorf("cannot use the schema: %w", err)
	}
	if flavour == Empty {
		if s.Validate([]byte("{}")) != nil {
			return nil, noRoom(Empty)
		}
		return []byte("{}"), nil
	}
	n %= 1 << 24 // Arithmetic on n must not overflow.
	value, _, f := v.generate(n, Plain, false)
	if f != nil {
		return nil, f
	}
	switch flavour {
	case Plain:
		return appendJSON(nil, value), nil
	case Invalid:
		return v.spoil(value, n)
	}
	for _, useOptional := range []bool{false, true} {
		if value, placed, f := v.generate(n, flavour, useOptional); f == nil && placed {
			return appendJSON(nil, value), nil
		}
	}
	return nil, noRoom(flavour)
}

// spoil edits valid arguments so that they break the schema.
func (v *validator) spoil(valid any, n int) ([]byte, error) {
	base, _ := valid.(object)
	if m, ok := valid.(map[string]any); ok {
		base = ordered(m)
	}
	work := budget(maxSteps)
	var found object
	breaks := func(args object) bool {
		found = args
		f := v.check(v.root, unordered(args), &work)
		return f != nil && f != tooComplex
	}
	// Lenient tools turn a number into a string, so that comes last.
	wrongValues := []any{"not " + word(n), []any{word(n)}, object{{word(n), true}}, json.Number(fmt.Sprint(n + 2))}
	wrongType := func(name string) bool {
		return work > 0 && slices.ContainsFunc(wrongValues, func(wrong any) bool {
			args := slices.Clone(base)
			args.set(name, wrong)
			return typeOf(wrong) != typeOf(base.get(name)) && breaks(args)
		})
	}
	missing := func(name string) bool {
		if work <= 0 {
			return false
		}
		args := slices.Clone(base)
		args.remove(name)
		return breaks(args)
	}

	all, _ := conjunction(nil).with(&work, v.root)
	names, isRequired := all.properties()
	required := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isRequired[name] })
	for _, m := range base {
		names = append(names, m.name)
	}
	// An unknown key would not do, since a loop may rightly ignore it.
	if slices.ContainsFunc(required, wrongType) || slices.ContainsFunc(required, missing) ||
		slices.ContainsFunc(names, wrongType) || slices.ContainsFunc(names, missing) {
		return appendJSON(nil, found), nil
	}
	return nil, noRoom(Invalid)
}
