package cassettes

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// A spool keeps a recording's finished exchanges on disk, in the order in which
// they finished. Its file is a cassette at every moment after the first of them.
type spool struct {
	beside, header string
	file           *os.File // nil until there is an entry
	size           int64
	entries        []spooled
}

// A spooled is the place of an entry in the spool's file.
type spooled struct {
	order        int
	offset, size int64
	learnt       int // by the scrubber, when it was scrubbed
}

// endOfDocument hides what follows it from a reader of YAML.
const endOfDocument = "---\n"

// add appends an interaction that s has scrubbed.
func (p *spool) add(order int, in Interaction, s *scrubber) error {
	entry, err := encodeEntry(in)
	if err != nil {
		return err
	}
	if err := p.open(); err != nil {
		return err
	}
	header := entryHeader(len(p.entries))
	if p.size == 0 {
		header = p.header + header
	}
	offset := p.size + int64(len(header))
	// A kill can cut a long write short, so an entry is hidden until it is whole.
	put := func(data []byte, at int64) {
		if err == nil {
			_, err = p.file.WriteAt(data, at)
		}
	}
	put([]byte(endOfDocument+header[len(endOfDocument):]), p.size)
	put(entry, offset)
	put([]byte(header[:len(endOfDocument)]), p.size)
	if err != nil {
		if _ = p.file.Truncate(p.size); p.size == 0 {
			p.remove()
		}
		return err
	}
	p.entries = append(p.entries, spooled{order, offset, int64(len(entry)), s.known.Learnt()})
	p.size = offset + int64(len(entry))
	return nil
}

// open never takes over another recording's file. The file is private, since it
// may hold a secret that only a later exchange shows to be one.
func (p *spool) open() (err error) {
	for n := 1; p.file == nil; n++ {
		p.file, err = os.OpenFile(numbered(p.beside, n, ".partial"), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

// remove spares another recording's file, which has the name if ours was deleted.
func (p *spool) remove() {
	ours, _ := p.file.Stat()
	_ = p.file.Close()
	if named, err := os.Stat(p.file.Name()); err == nil && os.SameFile(ours, named) {
		_ = os.Remove(p.file.Name())
	}
	p.file = nil
}

// copyTo writes the cassette, in the order in which the requests began, and
// without the secrets that s learnt after an entry was spooled.
func (p *spool) copyTo(w io.Writer, s *scrubber) error {
	slices.SortFunc(p.entries, func(a, b spooled) int { return a.order - b.order })
	out, learnt := bufio.NewWriter(w), s.known.Learnt()
	_, _ = out.WriteString(p.header) // Flush reports a failure to write
	var entry []byte
	for id, at := range p.entries {
		entry = slices.Grow(entry[:0], int(at.size))[:at.size]
		if _, err := p.file.ReadAt(entry, at.offset); err != nil {
			return &fs.PathError{Op: "read", Path: p.file.Name(), Err: err}
		}
		if at.learnt != learnt {
			c, err := Parse(p.file.Name(), slices.Concat([]byte(p.header+entryHeader(id)), entry))
			if err != nil {
				return err
			}
			if entry, err = encodeEntry(s.rescrub(c.Interactions[0])); err != nil {
				return err
			}
		}
		_, _ = out.WriteString(entryHeader(id))
		_, _ = out.Write(entry)
	}
	return out.Flush()
}

// rescrub removes what s has learnt from an interaction that it scrubbed
// earlier. The user's patterns are left out, since they may match
// their own replacements.
func (s *scrubber) rescrub(in Interaction) Interaction {
	again := *s
	again.redactions = nil
	for _, r := range s.redactions {
		again.redactions = append(again.redactions, Redaction{Name: r.Name, With: r.With})
	}
	return again.scrub(in)
}
