package cassettes

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"slices"
	"sort"
	"strings"

	"github.com/steptwo/steptwo/internal/secret"
)

// An edit replaces a span of a text.
type edit struct {
	start, end int
	with       string
}

// edits counts matches as removed, and returns their replacements in order.
func (s *scrubber) edits(matches []secret.Match) (edits []edit) {
	for _, m := range matches {
		with := cmp.Or(m.With, redacted)
		if m.Kind == kindRest {
			with = m.With
		} else if m.Value != with && !m.Continues {
			s.count(m.Kind, m.Value)
		}
		edits = append(edits, edit{m.Start, m.End, with})
	}
	return ordered(edits)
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

// unframed returns a body as text, and where its binary frames end, if it has
// any. Their lengths and checksums must not read as part of a word.
func unframed(body []byte) (text []byte, frames []int) {
	if frames = frameEnds(body); len(frames) == 0 {
		return body, nil
	}
	text = bytes.Clone(body)
	for start, i := 0, 0; i < len(frames); start, i = frames[i], i+1 {
		copy(text[start:], strings.Repeat("\n", preludeSize))
		copy(text[frames[i]-checksumSize:], strings.Repeat("\n", checksumSize))
	}
	return text, frames
}

// scrubBody returns a scrubbed copy of body, and moves marks to match.
func (s *scrubber) scrubBody(body []byte, marks []int, exchange bool, find finder) []byte {
	return editBody(body, marks, func(text []byte, framed bool) []edit {
		return s.edits(append(s.fieldMatches(text, exchange), searchBody(text, framed, find)...))
	})
}

// editBody returns an edited copy of body with its binary frames intact, and moves marks to match.
func editBody(body []byte, marks []int, editsIn func(text []byte, framed bool) []edit) []byte {
	text, frames := unframed(body)
	edits := editsIn(text, len(frames) > 0)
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
