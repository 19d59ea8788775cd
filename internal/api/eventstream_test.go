package api

import (
	"bytes"
	"strings"
	"testing"

	"github.com/aws/smithy-go/eventstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func binaryFrames(payloads ...string) []byte {
	var out Frames
	for _, payload := range payloads {
		out.BeginBinary(EventHeaders("chunk")).Raw(payload)
		out.EndBinary()
	}
	return out.Buf
}

func binaryEvents(body []byte) []string {
	var events []string
	for name, payload := range BinaryEvents(body) {
		events = append(events, string(name)+" "+string(payload))
	}
	return events
}

func TestBinaryFramesAreThoseOfAmazonsEncoder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		payloads := rapid.SliceOfN(rapid.String(), 1, 4).Draw(t, "payloads")
		var want bytes.Buffer
		for _, payload := range payloads {
			message := eventstream.Message{Payload: []byte(payload)}
			message.Headers.Set(":event-type", eventstream.StringValue("chunk"))
			message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
			message.Headers.Set(":message-type", eventstream.StringValue("event"))
			require.NoError(t, eventstream.NewEncoder().Encode(&want, message))
		}
		require.Equal(t, want.Bytes(), binaryFrames(payloads...))
	})
}

func TestBinaryEventsReadDamagedFrames(t *testing.T) {
	whole := string(binaryFrames(`{"n":1}`, `{"id":"abc"}`, `{"n":3}`))
	for name, test := range map[string]struct{ body, second, third string }{
		"whole":           {whole, `{"id":"abc"}`, `{"n":3}`},
		"id replaced":     {strings.Replace(whole, "abc", "REDACTED", 1), `{"id":"REDACTED"}`, `{"n":3}`},
		"stored as text":  {string([]rune(whole)), `{"id":"abc"}`, `{"n":3}`},
		"cut in the last": {whole[:len(whole)-6], `{"id":"abc"}`, `{"n":`},
	} {
		assert.Equal(t, []string{`chunk {"n":1}`, "chunk " + test.second, "chunk " + test.third}, binaryEvents([]byte(test.body)), name)
	}
}

func TestBinaryEventsReadAnErrorFrame(t *testing.T) {
	var message eventstream.Message
	message.Headers.Set(":message-type", eventstream.StringValue("error"))
	message.Headers.Set(":error-message", eventstream.StringValue("lost"))
	var body bytes.Buffer
	require.NoError(t, eventstream.NewEncoder().Encode(&body, message))
	assert.Equal(t, []string{`modelStreamErrorException {"message":"lost"}`}, binaryEvents(body.Bytes()))
}

func FuzzBinaryEvents(f *testing.F) {
	f.Add(binaryFrames(`{"n":1}`, `{}`))
	f.Fuzz(func(t *testing.T, tail []byte) {
		events := binaryEvents(append(binaryFrames(`{"n":0}`), tail...))
		require.NotEmpty(t, events)
		assert.Equal(t, `chunk {"n":0}`, events[0], "damage must not cost the frames before it")
	})
}
