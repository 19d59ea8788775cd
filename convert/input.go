package convert

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/steptwo/steptwo/cassettes"
	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/internal/textfile"
)

// MaxValueSize is the most bytes in one JSON value or line. A JSON Lines file
// may have any number of lines, and a cassette has its own limit.
const MaxValueSize = 256 << 20

var errTooLarge = fmt.Errorf("one JSON value has over %d MiB; split it into JSON Lines", MaxValueSize>>20)

// An input is a file of one of three kinds.
type input struct {
	document  []byte
	lines     *bufio.Scanner
	recording *cassettes.Cassette
	// text is the file that recording was read from.
	text []byte
}

// open tells a file's kind, reading no more of JSON Lines than its start.
func open(r io.Reader, name string) (input, error) {
	size := 0
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			size = int(min(info.Size(), cassettes.MaxFileSize))
		}
	}
	file := bufio.NewReader(r)
	if start, _ := file.Peek(4); textfile.CompressionOf(start) == nil {
		return openText(textfile.NewReader(file), size, name)
	}
	// Parse refuses what decompresses past the limit, cassette or not.
	packed, err := readRest(nil, file, size)
	if err != nil {
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	recording, err := cassettes.Parse(name, packed)
	if !errors.Is(err, cassettes.ErrNotCassette) {
		return input{recording: recording, text: packed}, err
	}
	text, err := textfile.Uncompressed(bytes.NewReader(packed))
	if err != nil {
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	return openText(text, 0, name)
}

// openText is open for a text of about this size, which is 0 if unknown.
func openText(text io.Reader, size int, name string) (input, error) {
	rest := bufio.NewReader(text)
	head, start, err := readStart(rest)
	if err != nil {
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	asLines := func(more io.Reader) (input, error) {
		return input{lines: textfile.Lines(io.MultiReader(bytes.NewReader(head), more), MaxValueSize)}, nil
	}
	if len(start) == 2 && isRecord(start[0]) && !slices.ContainsFunc(start, isExchange) {
		return asLines(rest)
	}
	data, err := readRest(head, rest, size)
	if err != nil {
		return input{}, fmt.Errorf("%s: %w", name, err)
	}
	isDocument, jsonErr := readsAsDocument(data)
	if isDocument {
		return input{document: data}, nil
	}
	if jsonErr != nil && len(start) == 2 && !isRecord(start[0]) && isRecord(start[1]) && len(start[0]) > 1 && !bytes.HasSuffix(start[0], []byte("[")) {
		// JSON Lines whose first line is the bad one.
		return asLines(bytes.NewReader(nil))
	}
	recording, err := cassettes.Parse(name, data)
	switch first := api.FirstByte(head); {
	case !errors.Is(err, cassettes.ErrNotCassette):
		return input{recording: recording, text: data}, err
	case jsonErr == nil:
		return input{}, fmt.Errorf("%s: %w", name, ErrUnknownInput)
	case first == '{' || first == '[':
		return input{}, fmt.Errorf("%s: %w", name, jsonErr)
	}
	return input{}, fmt.Errorf("%s: %w: %w", name, ErrUnknownInput, jsonErr)
}

// readsAsDocument reports whether data is a value that [JSON] takes. The error says why it is not one JSON value.
func readsAsDocument(data []byte) (bool, error) {
	if len(data) > MaxValueSize {
		return false, errTooLarge
	}
	doc, err := jsontree.Parse(data)
	if err != nil {
		return false, err
	}
	defer doc.Release()
	root, _ := withoutEnvelope(doc.Root())
	return shapeOf(root) != unknownShape, nil
}

func isRecord(line []byte) bool {
	return (line[0] == '{' || line[0] == '[') && jsontree.Valid(string(line))
}

// isExchange reports whether a record is from a log of exchanges.
func isExchange(record []byte) bool {
	if !bytes.Contains(record, []byte(`"response"`)) {
		return false
	}
	log, err := cassettes.Parse("", record)
	return err == nil && log.Format == "log"
}

// readStart returns all that it read, and the first two lines that are not blank.
func readStart(r *bufio.Reader) (head []byte, lines [][]byte, err error) {
	for len(lines) < 2 && err == nil {
		var line []byte
		if line, err = readLine(r); head == nil {
			head = line
		} else {
			head = append(head, line...)
		}
		for part := range bytes.SplitSeq(line, []byte("\r")) {
			if part = bytes.TrimSpace(part); len(part) > 0 && len(lines) < 2 {
				lines = append(lines, part)
			}
		}
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, nil, err
	case len(lines) == 0:
		return nil, nil, errors.New("the file is empty")
	}
	return head, lines, nil
}

// readLine joins a line's pieces once, since appending would leave several
// times its size behind.
func readLine(r *bufio.Reader) (_ []byte, err error) {
	var pieces [][]byte
	for size := 0; size == 0 && err == nil || errors.Is(err, bufio.ErrBufferFull); {
		var piece []byte
		piece, err = r.ReadSlice('\n')
		if size += len(piece); size > MaxValueSize {
			return nil, errTooLarge
		}
		pieces = append(pieces, bytes.Clone(piece))
	}
	return bytes.Join(pieces, nil), err
}

// readRest returns head and what follows it, up to one byte past a cassette's limit.
func readRest(head []byte, r io.Reader, size int) ([]byte, error) {
	whole := bytes.NewBuffer(head)
	whole.Grow(max(size-len(head), 0))
	// ReadFrom, which is hidden here, would double the buffer even with nothing to add.
	_, err := io.Copy(struct{ io.Writer }{whole}, io.LimitReader(r, int64(cassettes.MaxFileSize+1-len(head))))
	return whole.Bytes(), err
}
