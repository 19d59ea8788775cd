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
	beside    string
	synthetic bool
	values    *sightings // nil until a request begins
	file      *os.File   // nil until there is an entry
	size      int64
	entries   []spooled
	buffer    []byte // of the latest entry, for the next
}

// A spooled is the place of an entry in the spool's file.
type spooled struct {
	order        int
	offset, size int64
	learnt       int // by the scrubber, when it was scrubbed
	fingerprint  fingerprint
}

// endOfDocument hides what follows it from a reader of YAML.
const endOfDocument = "---\n"

// add appends an interaction that s has scrubbed.
func (p *spool) add(order int, in Interaction, s *scrubber) error {
	entry, err := appendEntry(p.buffer[:0], in)
	if err != nil {
		return err
	}
	p.buffer = entry
	if err := p.open(); err != nil {
		return err
	}
	header := entryHeader(len(p.entries))
	if p.values.note(&in); p.size == 0 {
		header = p.header(s) + header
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
	p.entries = append(p.entries, spooled{order, offset, int64(len(entry)), s.known.Learnt(), fingerprintOf(&in)})
	p.size = offset + int64(len(entry))
	return nil
}

// header has the values that the entries so far hold.
func (p *spool) header(s *scrubber) string {
	return fileHeader(p.synthetic, s.withoutSecrets(p.values.seen()))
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

// sort puts the entries in the order in which their requests began.
func (p *spool) sort() {
	slices.SortFunc(p.entries, func(a, b spooled) int { return a.order - b.order })
}

// copyTo writes the cassette, without the secrets that s learnt after an entry was spooled.
func (p *spool) copyTo(w io.Writer, s *scrubber) error {
	p.sort()
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(p.header(s)) // Flush reports a failure to write
	var entry []byte
	for id, at := range p.entries {
		var err error
		if at.learnt == s.known.Learnt() {
			entry, err = p.read(entry[:0], at)
		} else {
			var in Interaction
			if in, err = p.rescrubbed(at, s); err == nil {
				entry, err = appendEntry(entry[:0], in)
			}
		}
		if err != nil {
			return err
		}
		_, _ = out.WriteString(entryHeader(id))
		_, _ = out.Write(entry)
	}
	return out.Flush()
}

// fingerprints returns those of the interactions that copyTo would write.
func (p *spool) fingerprints(s *scrubber) ([]fingerprint, error) {
	p.sort()
	prints := make([]fingerprint, len(p.entries))
	for i, at := range p.entries {
		if prints[i] = at.fingerprint; at.learnt != s.known.Learnt() {
			in, err := p.rescrubbed(at, s)
			if err != nil {
				return nil, err
			}
			prints[i] = fingerprintOf(&in)
		}
	}
	return prints, nil
}

// read appends an entry to a buffer.
func (p *spool) read(to []byte, at spooled) ([]byte, error) {
	start := len(to)
	to = slices.Grow(to, int(at.size))[:start+int(at.size)]
	if _, err := p.file.ReadAt(to[start:], at.offset); err != nil {
		return nil, &fs.PathError{Op: "read", Path: p.file.Name(), Err: err}
	}
	return to, nil
}

func (p *spool) rescrubbed(at spooled, s *scrubber) (Interaction, error) {
	file, err := p.read([]byte(p.header(s)+entryHeader(0)), at)
	if err != nil {
		return Interaction{}, err
	}
	c, err := Parse(p.file.Name(), file)
	if err != nil {
		return Interaction{}, err
	}
	return s.rescrub(c.Interactions[0]), nil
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
