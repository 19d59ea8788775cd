package jsontree

import (
	"slices"
	"sync"
	"unsafe"
	"weak"

	"github.com/steptwo/steptwo/internal/phrase"
)

// Recent parses documents that mostly repeat an earlier one, as each step of a
// conversation repeats the one before. What the two share is compared, and not
// scanned again. The zero value is ready, and is safe for concurrent use. A nil one reuses nothing.
type Recent struct {
	mu sync.Mutex
	// kept has the oldest first, and values counts their entries.
	kept   []keptDoc
	values int
}

// A keptDoc is an index. Its text is there only for as long as something else holds it.
type keptDoc struct {
	*Doc
	text weak.Pointer[byte]
	size int
}

const (
	// leastReused is the size below which scanning is as quick as looking.
	leastReused = 16 << 10
	// The most that is kept.
	mostRecent       = 64
	mostRecentValues = 400_000
)

// Parse is [Parse]. Give the result back with [Recent.Keep], in place of Release.
func (r *Recent) Parse(data []byte, opaque ...string) (*Doc, error) {
	doc := docs.Get().(*Doc)
	if r != nil && len(data) >= leastReused {
		if old := r.take(asString(data), opaque); old != nil {
			defer old.Release()
			doc.earlier, doc.shared = old.entries, int32(phrase.Shared(old.source, asString(data)))
		}
	}
	return doc.parse(data, opaque)
}

// take removes the latest document that a text seems to go on from.
func (r *Recent) take(text string, opaque []string) *Doc {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, old := range slices.Backward(r.kept) {
		// Conversations share their instructions, and may differ in their first words or only after them.
		const start, sample = 2 << 10, 256
		middle := old.size / 2
		if old.size > len(text) || !slices.Equal(old.opaque, opaque) {
			continue
		} else if first := old.text.Value(); first == nil {
			continue
		} else if source := unsafe.String(first, old.size); source[:start] == text[:start] && source[middle:middle+sample] == text[middle:middle+sample] {
			r.remove(i).source = source
			return old.Doc
		}
	}
	return nil
}

func (r *Recent) remove(i int) *Doc {
	doc := r.kept[i].Doc
	r.kept, r.values = slices.Delete(r.kept, i, i+1), r.values-len(doc.entries)
	return doc
}

// Keep holds a document's index for the one that will follow it. Its text must never change.
func (r *Recent) Keep(doc *Doc) {
	if r == nil || len(doc.source) < leastReused {
		doc.Release()
		return
	}
	kept := keptDoc{doc, weak.Make(unsafe.StringData(doc.source)), len(doc.source)}
	doc.source = ""
	r.mu.Lock()
	defer r.mu.Unlock()
	r.kept, r.values = append(r.kept, kept), r.values+len(doc.entries)
	for len(r.kept) > mostRecent || r.values > mostRecentValues {
		r.remove(0).Release()
	}
}
