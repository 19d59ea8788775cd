package cassettes

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"slices"
	"sort"

	"github.com/steptwo/steptwo/internal/secret"
)

// A finder returns what is private in a text.
type finder func(text []byte) []secret.Match

// kindRest marks a match that goes with another: a further piece of a secret,
// or an event that was encoded again. Its With counts even when it is empty.
const kindRest = "rest"

// searchBody also finds what a stream spreads over its events, as a model does
// when it repeats a key a few characters at a time.
func searchBody(body []byte, framed bool, find finder) []secret.Match {
	// One object is no stream, though an array may be. Nor is one line, which is quicker to tell.
	if bytes.HasPrefix(body, []byte("{")) && (!bytes.Contains(bytes.TrimSpace(body), []byte("\n")) || isJSON(body)) {
		return find(body)
	}
	var spread []secret.Match
	unfinished := map[int]bool{} // the ends of pieces that another continues
	for _, pieces := range lanes(body) {
		if framed && string(pieces[0].name) == "bytes" {
			spread = append(spread, searchWrapped(body, pieces, func(events []byte) []secret.Match { return searchBody(events, false, find) })...)
		} else if len(pieces) > 1 {
			spread = append(spread, searchJoined(body, pieces, find)...)
			for _, p := range pieces[:len(pieces)-1] {
				unfinished[p.end] = unfinished[p.end] || bytes.ContainsAny(body[p.start:p.end], ":= ")
			}
		}
	}
	reach := map[int]int{}
	for _, m := range spread {
		reach[m.Start] = m.End
	}
	// The event "password = get" may go on with "Pass()". The joined text decides.
	return append(spread, slices.DeleteFunc(find(body), func(m secret.Match) bool {
		return reach[m.Start] >= m.End || unfinished[m.End] && !m.Sure && (m.Kind == secret.Password || m.Kind == secret.Credential)
	})...)
}

// A lane is a field that a stream's events continue. Parallel calls interleave,
// so the indexes in an event tell lanes apart.
type lane struct {
	event, name string
	nth         int // among the event's fields of this name
}

// lanes returns the pieces of each lane. An event is a line.
func lanes(body []byte) (list [][]namedValue) {
	places, seen := map[lane]int{}, map[string]int{}
	var event string
	lineEnd := -1
	for f := range namedValues(body) {
		if f.start == f.end || isLabel(string(f.name)) {
			continue
		}
		if f.start > lineEnd {
			rest, _, _ := bytes.Cut(body[f.start:], []byte("\n"))
			lineEnd = f.start + len(rest)
			event = eventKey(body[bytes.LastIndexByte(body[:f.start], '\n')+1 : lineEnd])
			clear(seen)
		}
		key := lane{event, string(f.name), seen[string(f.name)]}
		seen[key.name]++
		if _, ok := places[key]; !ok {
			places[key], list = len(list), append(list, nil)
		}
		list[places[key]] = append(list[places[key]], f)
	}
	return list
}

// eventKey returns an event's indexes, and its type if that says that the event
// repeats whole what the deltas before it said.
func eventKey(line []byte) string {
	var key []byte
	for rest := line; ; {
		var found bool
		if _, rest, found = bytes.Cut(rest, []byte(`ndex":`)); !found {
			break
		}
		rest = bytes.TrimLeft(rest, " ")
		key = append(append(key, rest[:len(rest)-len(bytes.TrimLeft(rest, "0123456789"))]...), ' ')
	}
	if end := bytes.Index(line, []byte(`.done"`)); end >= 0 {
		key = append(key, line[bytes.LastIndexByte(line[:end], '"')+1:end]...)
	}
	return string(key)
}

// isLabel reports whether a field repeats whole in each event. Joined, its
// values would only look like one long key.
func isLabel(name string) bool {
	return hasSuffix(name, "id", "Id", "type", "model", "name", "object", "obfuscation", "fingerprint") || name == "p"
}

// searchJoined puts each match in its first piece, and empties the rest of it.
func searchJoined(body []byte, pieces []namedValue, find finder) (found []secret.Match) {
	var joined []byte
	ends := make([]int, len(pieces))
	for i, p := range pieces {
		joined = append(joined, body[p.start:p.end]...)
		ends[i] = len(joined)
	}
	for _, m := range find(joined) {
		for i := sort.SearchInts(ends, m.Start+1); m.Start < m.End; i++ {
			piece, shift, end := m, pieces[i].end-ends[i], min(m.End, ends[i])
			piece.Start, piece.End = m.Start+shift, end+shift
			found = append(found, piece)
			m = secret.Match{Start: end, End: m.End, Kind: kindRest}
		}
	}
	return found
}

// searchWrapped searches the events that a binary stream carries in base64. It
// returns each event encoded again, and the secrets as matches without a place.
func searchWrapped(body []byte, pieces []namedValue, search finder) (found []secret.Match) {
	var joined []byte
	ends := make([]int, len(pieces))
	for i, p := range pieces {
		if event, err := decodeBase64(string(body[p.start:p.end])); err == nil {
			joined = append(joined, event...)
		}
		joined = append(joined, '\n')
		ends[i] = len(joined)
	}
	var edits []edit
	for _, m := range search(joined) {
		if m.Kind != kindRest {
			m.With = cmp.Or(m.With, redacted)
			found = append(found, secret.Match{Kind: m.Kind, With: m.With, Continues: m.Continues, Value: m.Value})
		}
		edits = append(edits, edit{m.Start, m.End, m.With})
	}
	if len(edits) == 0 {
		return nil
	}
	clean := applyEdits(joined, ordered(edits), ends)
	for start, i := 0, 0; i < len(pieces); start, i = ends[i], i+1 {
		event := base64.StdEncoding.EncodeToString(bytes.TrimSuffix(clean[start:ends[i]], []byte("\n")))
		found = append(found, secret.Match{Start: pieces[i].start, End: pieces[i].end, Kind: kindRest, With: event})
	}
	return found
}
