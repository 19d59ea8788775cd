package convert

import (
	"bytes"
	"slices"
	"strings"

	"github.com/steptwo/steptwo/internal/jsontree"
)

// patch makes, in the input's own JSON, the changes that lead to an encoding
// of the normalised request. So a conversion within one API keeps everything
// that the neutral form has no place for.
func (j *job) patch(after []byte) []byte {
	before := encode(j.codec, j.in)
	if bytes.Equal(before, after) {
		return j.in.Body
	}
	var roots [3]jsontree.Node
	for i, body := range [...][]byte{j.in.Body, before, after} {
		doc, err := jsontree.Parse(body, j.dest.Opaque...)
		if err != nil {
			return after
		}
		defer doc.Release()
		roots[i] = doc.Root()
	}
	return []byte(merge(roots[0], roots[1], roots[2]))
}

// merge changes the original as before was changed into after.
func merge(original, before, after jsontree.Node) string {
	switch kind := after.Kind(); {
	case before.Raw() == after.Raw():
		return original.Raw()
	case original.Kind() != kind || before.Kind() != kind || after.Len() == 0:
	case kind == jsontree.Object:
		return mergeObjects(original, before, after).String()
	case kind == jsontree.Array && original.Len() == before.Len():
		return list(mergeLists(slices.Collect(original.Items()), slices.Collect(before.Items()), slices.Collect(after.Items())))
	}
	return after.Raw()
}

func mergeObjects(original, before, after jsontree.Node) (merged object) {
	was, now := byName(before), byName(after)
	var added object
	own := byName(original)
	for key, value := range after.Members() {
		if name := plainName(key); !own[name].Exists() && was[name].Raw() != value.Raw() {
			added = append(added, member{key, value.Raw()})
		}
	}
	for key, value := range original.Members() {
		switch name := plainName(key); {
		case now[name].Exists():
			merged = append(merged, member{key, merge(value, was[name], now[name])})
		case was[name].Exists():
			// What replaces a member takes its place.
			merged, added = append(merged, added...), nil
		default:
			merged = append(merged, member{key, value.Raw()})
		}
	}
	return append(merged, added...)
}

func mergeLists(original, before, after []jsontree.Node) []string {
	places := map[string][]int{}
	for i, item := range before {
		places[item.Raw()] = append(places[item.Raw()], i)
	}
	merged := make([]string, len(after))
	for i, item := range after {
		switch same := places[item.Raw()]; {
		case len(same) > 0:
			merged[i], places[item.Raw()] = original[same[0]].Raw(), same[1:]
		case len(before) == len(after):
			merged[i] = merge(original[i], before[i], item)
		default:
			merged[i] = item.Raw()
		}
	}
	return merged
}

func byName(node jsontree.Node) map[string]jsontree.Node {
	members := map[string]jsontree.Node{}
	for key, value := range node.Members() {
		members[plainName(key)] = value
	}
	return members
}

// plainName is the same for each spelling of a key that some API takes.
func plainName(key string) string { return strings.ToLower(strings.ReplaceAll(key, "_", "")) }
