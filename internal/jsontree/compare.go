package jsontree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Difference is a place where two documents disagree. A side that lacks the
// value is empty.
type Difference struct {
	Path     string
	Old, New string
}

// maxDifferences is more than any message shows.
const maxDifferences = 64

// Compare lists where two values differ in meaning. Key order, spacing,
// escapes and the spelling of numbers do not count; every digit does.
func Compare(old, new Node) []Difference { return compare(nil, "", old, new) }

// Same reports whether two texts are equal, or are JSON with the same meaning.
func Same(a, b string) bool {
	if a == b {
		return true
	}
	docA, err := ParseString(a)
	if err != nil {
		return false
	}
	defer docA.Release()
	docB, err := ParseString(b)
	if err != nil {
		return false
	}
	defer docB.Release()
	return len(Compare(docA.Root(), docB.Root())) == 0
}

func compare(found []Difference, path jsontext.Pointer, old, new Node) []Difference {
	kind := old.Kind()
	switch {
	case old.Raw() == new.Raw() || len(found) >= maxDifferences:
		return found
	case kind != new.Kind():
	case kind == Object:
		return compareObjects(found, path, old, new)
	case kind == Array:
		oldItems, newItems := slices.Collect(old.Items()), slices.Collect(new.Items())
		if len(oldItems) != len(newItems) {
			break
		}
		for i := range oldItems {
			found = compare(found, path.AppendToken(strconv.Itoa(i)), oldItems[i], newItems[i])
		}
		return found
	case kind == String && old.Str() == new.Str(), kind == Number && normalNumber(old.Raw()) == normalNumber(new.Raw()):
		return found
	}
	return append(found, Difference{string(path), old.Raw(), new.Raw()})
}

func compareObjects(found []Difference, path jsontext.Pointer, old, new Node) []Difference {
	pairs := map[string][2]Node{}
	var keys []string
	for side, object := range [...]Node{old, new} {
		for key, value := range object.Members() {
			pair, seen := pairs[key]
			if !seen {
				keys = append(keys, key)
			}
			pair[side] = value
			pairs[key] = pair
		}
	}
	for _, key := range keys {
		found = compare(found, path.AppendToken(key), pairs[key][0], pairs[key][1])
	}
	return found
}

// normalNumber spells a number as its significant digits and an exponent,
// without arithmetic, so that neither precision nor a huge exponent matters.
func normalNumber(raw string) string {
	unsigned := strings.TrimPrefix(raw, "-")
	mantissa, power, _ := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent, _ := strconv.Atoi(power)
	exponent += len(digits) - len(significant) - len(fraction)
	return raw[:len(raw)-len(unsigned)] + significant + "e" + strconv.Itoa(exponent)
}
