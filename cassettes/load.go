package cassettes

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/internal/used"
)

var errTooLarge = fmt.Errorf("larger than the limit of %d MB", MaxFileSize>>20)

// Load reads the cassette at path, as [Parse] does. The error for a missing
// file wraps [io/fs.ErrNotExist].
func Load(path string) (*Cassette, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	used.Note(path)
	content, err := textfile.Rereadable(f, MaxFileSize)
	if err != nil {
		return nil, err
	}
	return collect(path, content, content.Size())
}

// Parse reads a cassette in any known format, compressed or not. The content
// decides the format; name is used in errors, which read "name:line: cause".
// If it is the path of a WireMock mapping, it also leads to the bodies in __files.
// The result shares no memory with data.
func Parse(name string, data []byte) (*Cassette, error) {
	return collect(name, bytes.NewReader(data), int64(len(data)))
}

func collect(name string, file io.ReaderAt, size int64) (*Cassette, error) {
	var all []Interaction
	c, err := Scan(name, file, size, func(in Interaction) error {
		all = append(all, in)
		return nil
	})
	if err == nil {
		c.Interactions = all
	}
	return c, err
}

// Scan is [Parse] for a cassette too large to hold. It calls each for the
// interactions in their order, and returns the cassette without them. Damage
// may come to light after some calls. An error from each ends the scan, and is
// returned as it is, with what is known of the cassette so far.
func Scan(name string, file io.ReaderAt, size int64, each func(Interaction) error) (*Cassette, error) {
	s := &scanner{name: name, each: each, pieceSize: 64 << 10}
	err := s.scan(file, size)
	if s.stopped != nil {
		return s.cassette(), s.stopped
	}
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", name, at.line, at.cause)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s.cassette(), nil
}

func (s *scanner) cassette() *Cassette {
	return &Cassette{Name: s.name, Format: s.format, Synthetic: s.synthetic, Values: s.values}
}

// A scanner reads one file. Each format's reader hands it the interactions.
type scanner struct {
	*source
	name string
	each func(Interaction) error
	// pieceSize is how many bytes of YAML are gathered before they are parsed.
	pieceSize int

	format    string
	synthetic bool
	values    map[string]string
	count     int
	stopped   error // what each returned
}

func (s *scanner) scan(file io.ReaderAt, size int64) (err error) {
	if s.source, err = openSource(file, size); err != nil {
		return err
	}
	switch start := bytes.TrimSpace(s.head); {
	case s.whole && (len(start) == 0 || string(start) == "---"):
		return errors.New("the file is empty")
	case bytes.HasPrefix(start, []byte("httprr trace ")):
		err = s.readHTTPRR()
	case bytes.HasPrefix(start, []byte("{")):
		err = s.readJSON()
	case bytes.HasPrefix(start, []byte("[")):
		err = s.readList()
	default:
		err = s.readYAML()
	}
	if err != nil && s.stopped == nil {
		return s.diagnose(err)
	}
	return err
}

// emit takes an interaction as its recorder stored it.
func (s *scanner) emit(in Interaction) error {
	if err := s.inflater.normalize(&in); err != nil {
		return err
	}
	s.count++
	s.stopped = s.each(in)
	return s.stopped
}

// A lineError is a fault at a known line of the file.
type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.cause) }

func (e *lineError) Unwrap() error { return e.cause }

func errorAt(line int, format string, args ...any) error {
	return &lineError{line, fmt.Errorf(format, args...)}
}
