package cassettes

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"sort"
	"strings"
)

// An edit replaces a span of a text.
type edit struct {
	start, end int
	with       string
}

// ordered sorts edits, joins those that overlap and drops empty ones.
func ordered(edits []edit) []edit {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	out := edits[:0]
	for _, e := range edits {
		if last := len(out) - 1; last >= 0 && e.start < out[last].end {
			out[last].end = max(out[last].end, e.end)
		} else if e.start < e.end {
			out = append(out, e)
		}
	}
	return out
}

// applyEdits returns an edited copy of text, and moves the ascending offsets in
// marks to match. A mark inside an edit moves to the replacement's end.
func applyEdits(text []byte, edits []edit, marks []int) []byte {
	if len(edits) == 0 {
		return bytes.Clone(text)
	}
	out := make([]byte, 0, len(text))
	at := 0
	for _, e := range append(edits, edit{start: len(text), end: len(text)}) {
		for ; len(marks) > 0 && marks[0] <= e.start; marks = marks[1:] {
			marks[0] = len(out) + max(marks[0]-at, 0)
		}
		out = append(append(out, text[at:e.start]...), e.with...)
		at = e.end
	}
	return out
}

// scrubBody returns a scrubbed copy of body, and moves marks to match.
func (s *scrubber) scrubBody(body []byte, marks []int, exchange bool) []byte {
	frames := frameEnds(body)
	text := body
	if len(frames) > 0 { // lengths and checksums must not read as part of a word
		text = bytes.Clone(body)
		for start, i := 0, 0; i < len(frames); start, i = frames[i], i+1 {
			clear(text[start : start+preludeSize])
			clear(text[frames[i]-checksumSize : frames[i]])
		}
	}
	edits := append(s.textEdits(text), s.fieldEdits(text, exchange)...)
	if !bytes.HasPrefix(body, []byte("{")) || !isJSON(body) { // an array may be a stream too
		edits = append(edits, s.streamEdits(text, len(frames) > 0)...)
	}
	edits = ordered(edits)
	if len(frames) == 0 || len(edits) == 0 {
		return applyEdits(body, edits, marks)
	}
	edits = confineToFrames(body, frames, edits)
	applyEdits(body, edits, marks)
	out := applyEdits(body, edits, frames)
	for start, i := 0, 0; i < len(frames); start, i = frames[i], i+1 {
		sealFrame(out[start:frames[i]])
	}
	return out
}

// streamEdits finds what a stream spreads over its events, as a model does
// when it repeats a key a few characters at a time. It joins the values of
// each JSON field and searches those.
func (s *scrubber) streamEdits(body []byte, framed bool) (edits []edit) {
	fields := map[string][]namedValue{}
	for f := range namedValues(body) {
		if f.start < f.end {
			fields[string(f.name)] = append(fields[string(f.name)], f)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		pieces := fields[name]
		if framed && name == "bytes" {
			edits = append(edits, s.wrappedEdits(body, pieces)...)
			continue
		}
		if len(pieces) < 2 || isLabel(name) {
			continue
		}
		var joined []byte
		ends := make([]int, len(pieces))
		for i, p := range pieces {
			joined = append(joined, body[p.start:p.end]...)
			ends[i] = len(joined)
		}
		for _, e := range ordered(s.textEdits(joined)) {
			for i := sort.SearchInts(ends, e.start+1); e.start < e.end; i++ {
				shift, end := pieces[i].end-ends[i], min(e.end, ends[i])
				edits = append(edits, edit{e.start + shift, end + shift, e.with})
				e.start, e.with = end, ""
			}
		}
	}
	return edits
}

// isLabel reports whether a field repeats whole in each event. Joined, its
// values would only look like one long key.
func isLabel(name string) bool {
	return hasSuffix(name, "id", "Id", "type", "model", "name", "object", "obfuscation", "fingerprint")
}

// wrappedEdits scrubs the events that a binary stream carries in base64.
func (s *scrubber) wrappedEdits(body []byte, pieces []namedValue) (edits []edit) {
	var joined []byte
	ends := make([]int, len(pieces))
	for i, p := range pieces {
		event, err := decodeBase64(string(body[p.start:p.end]))
		if err == nil {
			joined = append(joined, event...)
		}
		ends[i] = len(joined)
	}
	found := ordered(slices.Concat(s.textEdits(joined), s.streamEdits(joined, false)))
	if len(found) == 0 {
		return nil
	}
	clean := applyEdits(joined, found, ends)
	for start, i := 0, 0; i < len(pieces); start, i = ends[i], i+1 {
		edits = append(edits, edit{pieces[i].start, pieces[i].end, base64.StdEncoding.EncodeToString(clean[start:ends[i]])})
	}
	return edits
}

// A frame of an AWS event stream is a prelude (total size, size of the headers,
// checksum of those two), headers, a payload and a checksum of all before it.
// Frames are patched in place, since re-encoding would lose chunk boundaries.
const (
	preludeSize  = 12
	checksumSize = 4
)

// frameEnds lists where the whole frames at the start of body end.
func frameEnds(body []byte) (ends []int) {
	for at := 0; len(body)-at >= preludeSize+checksumSize; {
		frame := body[at:]
		size, headers := int64(binary.BigEndian.Uint32(frame)), int64(binary.BigEndian.Uint32(frame[4:]))
		if size > int64(len(frame)) || size < preludeSize+headers+checksumSize || crc32.ChecksumIEEE(frame[:8]) != binary.BigEndian.Uint32(frame[8:]) {
			break
		}
		at += int(size)
		ends = append(ends, at)
	}
	return ends
}

// confineToFrames cuts edits down to frames' headers and payloads. Headers
// state their own lengths, so an edit there keeps its size.
func confineToFrames(body []byte, frames []int, edits []edit) (out []edit) {
	for _, e := range edits {
		for i := sort.SearchInts(frames, e.start+1); e.start < e.end; i++ {
			if i == len(frames) { // the remains of a broken frame
				out = append(out, e)
				break
			}
			start := 0
			if i > 0 {
				start = frames[i-1]
			}
			payload := start + preludeSize + int(binary.BigEndian.Uint32(body[start+4:]))
			if from, to := max(e.start, start+preludeSize), min(e.end, payload); from < to {
				out = append(out, edit{from, to, strings.Repeat("x", to-from)})
			}
			if from, to := max(e.start, payload), min(e.end, frames[i]-checksumSize); from < to {
				out = append(out, edit{from, to, e.with})
			}
			e.start, e.with = frames[i], ""
		}
	}
	return out
}

func sealFrame(frame []byte) {
	binary.BigEndian.PutUint32(frame, uint32(len(frame)))
	binary.BigEndian.PutUint32(frame[8:], crc32.ChecksumIEEE(frame[:8]))
	end := len(frame) - checksumSize
	binary.BigEndian.PutUint32(frame[end:], crc32.ChecksumIEEE(frame[:end]))
}
