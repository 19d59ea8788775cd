package folder

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/phrase"
	"github.com/steptwo/steptwo/internal/textfile"
	"github.com/steptwo/steptwo/scenarios"
)

// ErrOtherKind is matched by the error for a sound file that is not of the kind
// that was wanted. A folder may hold such files. It may not hold damaged ones.
var ErrOtherKind = errors.New("a file of another kind")

type otherKindError struct{ error }

func (e otherKindError) Unwrap() []error { return []error{e.error, ErrOtherKind} }

// Content is what a file holds: a scenario or a cassette.
type Content struct {
	Scenario *scenarios.Scenario
	Cassette *cassettes.Cassette
}

// Load returns what the source's files hold, and the paths of the files of
// other kinds in its folder. The error names every file that cannot be read.
// A folder with nothing of the source's kind is an error too.
func (s Source) Load() (loaded []Content, others []string, err error) {
	files, _ := s.Files()
	var problems []error
	for _, f := range files {
		var content Content
		data, err := f.Read()
		if err == nil {
			content, err = f.Parse(data)
		}
		switch {
		case err == nil:
			loaded = append(loaded, content)
		case f.InFolder && errors.Is(err, ErrOtherKind):
			others = append(others, f.Path)
		default:
			problems = append(problems, err)
		}
	}
	if len(loaded)+len(problems) == 0 {
		return nil, others, s.Empty(others)
	}
	return loaded, others, errors.Join(problems...)
}

// Empty is the error for a folder that holds nothing of the source's kind.
func (s Source) Empty(others []string) error {
	if len(others) > 0 {
		return fmt.Errorf("%s: the folder has no %s; %s", s.Path, s.Kind, PassedOver(others, string(s.Kind)))
	}
	return fmt.Errorf("%s: the folder has no %s", s.Path, s.Kind)
}

// PassedOver counts the files that were not what was wanted, and names the first few.
func PassedOver(paths []string, wanted string) string {
	const named = 3
	if len(paths) == 1 {
		return fmt.Sprintf("passed over 1 file that holds no %s: %s", wanted, phrase.Printable(paths[0]))
	}
	names := phrase.Printable(phrase.Join(paths[:min(len(paths), named)], ", "))
	if len(paths) > named {
		names += fmt.Sprintf(" and %d more", len(paths)-named)
	}
	return fmt.Sprintf("passed over %d files that hold no %s: %s", len(paths), wanted, names)
}

// Read returns the file's bytes. Its errors begin with the file's path.
func (f File) Read() ([]byte, error) {
	data, err := f.read()
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return data, nil
}

func (f File) read() ([]byte, error) {
	file, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > cassettes.MaxFileSize {
		return nil, fmt.Errorf("larger than the limit of %d MB", cassettes.MaxFileSize>>20)
	}
	// A pipe has no size. The parser refuses the one byte too many.
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, cassettes.MaxFileSize+1))
	return data.Bytes(), err
}

// Parse reads the file's bytes as its source's kind.
func (f File) Parse(data []byte) (Content, error) {
	if f.Kind == Scenario {
		return f.parseScenario(data)
	}
	cassette, err := cassettes.Parse(f.Path, data)
	switch {
	case errors.Is(err, cassettes.ErrNotCassette):
		if _, notScenario := scenarios.Parse(f.Path, data); notScenario == nil {
			err = fmt.Errorf("%s is a scenario: play it with --scenario", f.Path)
		}
		return Content{}, otherKindError{err}
	case err != nil:
		return Content{}, err
	case len(cassette.Interactions) == 0:
		return Content{}, fmt.Errorf("%s: the cassette has no interactions", f.Path)
	}
	return Content{Cassette: cassette}, nil
}

// parseScenario takes only a cassette for another kind of file. Scenarios are
// typed by hand, so anything else may be one with a misspelt key.
func (f File) parseScenario(data []byte) (Content, error) {
	text, _ := textfile.Decode(data) // The parser reports a failure.
	if line := textfile.FindConflict(bytes.NewReader(text)); line > 0 {
		return Content{}, fmt.Errorf("%s:%d: %w", f.Path, line, textfile.ErrConflict)
	}
	scenario, err := scenarios.Parse(f.Path, data)
	if err == nil {
		return Content{Scenario: &scenario}, nil
	}
	if _, notCassette := cassettes.Parse(f.Path, data); notCassette == nil {
		err = otherKindError{fmt.Errorf("%s is a cassette: replay it with --cassette", f.Path)}
	} else if cause := textfile.Opaque(text); cause != nil {
		err = fmt.Errorf("%s: %w", f.Path, cause)
	}
	return Content{}, err
}
