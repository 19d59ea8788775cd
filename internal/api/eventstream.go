package api

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"iter"
	"regexp"

	"github.com/aws/smithy-go/eventstream"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/steptwo/steptwo/internal/jsontree"
	"github.com/steptwo/steptwo/stub/wire"
)

// EventStreamType is the content type of Amazon's binary event stream.
const EventStreamType = "application/vnd.amazon.eventstream"

// preludeSize covers a frame's total length, its headers' length and their checksum.
const preludeSize = 12

// FrameHeaders is the encoded headers of one kind of binary frame. They are
// encoded once, because the library's encoder allocates for every frame.
type FrameHeaders []byte

// EventHeaders returns the headers of the event with this name.
func EventHeaders(name string) FrameHeaders { return frameHeaders("event", name) }

func frameHeaders(messageType, name string) FrameHeaders {
	var encoded bytes.Buffer
	// The only error is a name over 32 KB, which no caller passes.
	_ = eventstream.EncodeHeaders(&encoded, eventstream.Headers{
		{Name: ":" + messageType + "-type", Value: eventstream.StringValue(name)},
		{Name: ":content-type", Value: eventstream.StringValue("application/json")},
		{Name: ":message-type", Value: eventstream.StringValue(messageType)},
	})
	return encoded.Bytes()
}

// BeginBinary opens a binary frame, whose payload the caller then writes.
func (f *Frames) BeginBinary(headers FrameHeaders) *jsontree.Writer {
	var prelude [preludeSize]byte
	binary.BigEndian.PutUint32(prelude[4:], uint32(len(headers)))
	f.Buf = append(append(f.Buf, prelude[:]...), headers...)
	return &f.Writer
}

// EndBinary closes a binary frame, filling in its length and checksums.
func (f *Frames) EndBinary() {
	frame := f.Buf
	if n := len(f.Ends); n > 0 {
		frame = frame[f.Ends[n-1]:]
	}
	binary.BigEndian.PutUint32(frame, uint32(len(frame)+crc32.Size))
	binary.BigEndian.PutUint32(frame[8:], crc32.ChecksumIEEE(frame[:8]))
	f.Buf = binary.BigEndian.AppendUint32(f.Buf, crc32.ChecksumIEEE(frame))
	f.EndFrame()
}

// FailBinary writes the frame by which Bedrock reports a failure in mid-stream.
func (f *Frames) FailBinary(failure *wire.Error) {
	f.BeginBinary(frameHeaders("exception", streamException(failure))).Raw(`{"message":`).Str(failure.Message).Raw("}")
	f.EndBinary()
}

// IsEventStream reports whether a body begins with a binary frame. No text has
// a zero byte, and every frame under 16 MB begins with one.
func IsEventStream(body []byte) bool { return len(body) > 0 && body[0] == 0 }

// BinaryEvents yields the name and payload of each binary frame. An exception
// is named by its class: see [ReadException].
func BinaryEvents(body []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(name, payload []byte) bool) {
		decoder, reader := eventstream.NewDecoder(), bytes.NewReader(body)
		for reader.Len() > 0 {
			rest := body[len(body)-reader.Len():]
			message, err := decoder.Decode(reader, nil)
			if err != nil {
				salvage(rest, yield)
				return
			}
			name := headerText(message, ":event-type") + headerText(message, ":exception-type")
			if headerText(message, ":message-type") == "error" {
				name = "modelStreamErrorException"
				message.Payload = new(jsontree.Writer).Raw(`{"message":`).Str(headerText(message, ":error-message")).Raw("}").Buf
			}
			if !yield([]byte(name), message.Payload) {
				return
			}
		}
	}
}

func headerText(message eventstream.Message, name string) string {
	text, _ := message.Headers.Get(name).(eventstream.StringValue)
	return string(text)
}

var nameHeader = regexp.MustCompile(`(?s):(?:event|exception)-type\x07\x00.(\w+)`)

// salvage reads frames whose lengths or checksums no longer hold, as happens
// when a recorder stores them as text or replaces an id in them. It finds each
// by its name header, whose control characters no JSON payload can hold.
func salvage(frames []byte, yield func(name, payload []byte) bool) {
	matches := nameHeader.FindAllSubmatchIndex(frames, -1)
	for i, match := range matches {
		payload := frames[match[1]:]
		if i+1 < len(matches) {
			payload = frames[match[1]:matches[i+1][0]]
		}
		payload = payload[max(0, bytes.IndexByte(payload, '{')):]
		if value, err := jsontext.NewDecoder(bytes.NewBuffer(payload), jsontext.AllowInvalidUTF8(true)).ReadValue(); err == nil {
			payload = value
		}
		if !yield(frames[match[2]:match[3]], payload) {
			return
		}
	}
}
