package cassettes

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/smithy-go/eventstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func movedReply(from, to, body string) string {
	c := &Cassette{Values: map[string]string{"place": from}, Interactions: []Interaction{{Response: Response{Body: []byte(body)}}}}
	return string(c.With(map[string]string{"place": to}).Interactions[0].Response.Body)
}

func TestOnlyWholeValuesMove(t *testing.T) {
	for _, c := range []struct{ from, to, body, want string }{
		{"/app", "/w", `{"a":"/app /app/x \n/app file:///app (/app). /app."}`, `{"a":"/w /w/x \n/w file:///w (/w). /w."}`},
		{"/app", "/w", `{"a":"/srv/app ./app https://x.test/app /apple /app-2 /app.js"}`, ""},
		{"/app", "/", `{"a":"/app/x in /app"}`, `{"a":"/x in /"}`},
		{"/a/é", "/b/ü", `{"a":"/a/\u00e9/x","b":"\/a\/é"}`, `{"a":"/b/\u00fc/x","b":"\/b\/ü"}`},
		{`C:\old`, `D:\new`, `{"a":"C:\\old\\x","b":"{\"p\":\"C:\\\\old\"}"}`, `{"a":"D:\\new\\x","b":"{\"p\":\"D:\\\\new\"}"}`},
		{"/app", `/"w"`, `{"a":"say \"/app\"","b":"{\"p\":\"/app\"}"}`, `{"a":"say \"/\"w\"\"","b":"{\"p\":\"/\\\"w\\\"\"}"}`},
		{"user", "bobby", `{"role":"user","user":"user","b":"users"}`, `{"role":"user","user":"bobby","b":"users"}`},
		{"/app", "/w", `{"thinking":"Look in /app."}`, ""},
		{"/app", "/w", `[{"reasoningText": {"signature":"a","text":"/app"}},{"text":"/app"}]`, `[{"reasoningText": {"signature":"a","text":"/app"}},{"text":"/w"}]`},
		{"/app", "/w", "{\"reasoningContent\":{\"text\":\"/ap\"}}\n{\"reasoningContent\":{\"text\":\"p\"}}\n", ""},
		{"/app", "/w", "data: {\"text\":\"/app\"}\n\ndata: {\"text\":\"le\"}\n\n", ""},
		{"/app", "/w", "data: {\"args\":{\"input\":\"/app/a\"}}\n\ndata: {\"args\":{\"input\":\"/app/b\"}}\n\n", "data: {\"args\":{\"input\":\"/w/a\"}}\n\ndata: {\"args\":{\"input\":\"/w/b\"}}\n\n"},
	} {
		if c.want == "" {
			c.want = c.body
		}
		assert.Equal(t, c.want, movedReply(c.from, c.to, c.body))
	}
}

func TestAValueMovesHoweverItsStreamIsCut(t *testing.T) {
	folder := rapid.StringMatching(`/[a-c]{3}/[a-c é"\\<]{0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		// Their last names differ, or the folders above them would move too.
		from, to := folder.Draw(t, "from")+"d", folder.Draw(t, "to")+"e"
		arguments := func(folder string) string {
			text, _ := json.Marshal(map[string]string{"command": "ls\n" + folder + "/x " + folder, "other": from + "z"})
			return string(text)
		}
		var stream strings.Builder
		for rest := []rune(arguments(from)); len(rest) > 0; {
			size := rapid.IntRange(1, min(len(rest), 12)).Draw(t, "size")
			piece, _ := json.Marshal(string(rest[:size]))
			fmt.Fprintf(&stream, "data: {\"index\":0,\"partial_json\":%s}\n\n", piece)
			rest = rest[size:]
		}
		joined := ""
		for _, line := range strings.Split(strings.TrimSpace(movedReply(from, to, stream.String())), "\n\n") {
			var event struct {
				Piece string `json:"partial_json"`
			}
			require.NoError(t, json.Unmarshal([]byte(strings.TrimPrefix(line, "data: ")), &event))
			joined += event.Piece
		}
		assert.JSONEq(t, arguments(to), joined)
	})
}

func TestAValueMovesInsideBedrocksWrappedEvents(t *testing.T) {
	var stream bytes.Buffer
	for _, piece := range []string{"in /home/a", "nn/x"} {
		event := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, `{"index":0,"delta":{"text":%q}}`, piece))
		require.NoError(t, eventstream.NewEncoder().Encode(&stream, eventstream.Message{Payload: fmt.Appendf(nil, `{"bytes":%q}`, event)}))
	}
	text := ""
	for moved := strings.NewReader(movedReply("/home/ann", "/Users/bobby", stream.String())); moved.Len() > 0; {
		message, err := eventstream.NewDecoder().Decode(moved, nil)
		require.NoError(t, err)
		var wrapper struct{ Bytes []byte }
		var event struct{ Delta struct{ Text string } }
		require.NoError(t, json.Unmarshal(message.Payload, &wrapper))
		require.NoError(t, json.Unmarshal(wrapper.Bytes, &event))
		text += event.Delta.Text
	}
	assert.Equal(t, "in /Users/bobby/x", text)
}

func TestValuesAreSavedUnlessTheyAreSecrets(t *testing.T) {
	const key = "sk-ant-api03-Zq8xW2vLm4Tn7Rb1Yc5Kd9Fh3Jg6Ps0Ue8Ia2Ow4Xz7Vt1Nr5Mk9Lb3Hd6Gf0Sq"
	values := map[string]string{"cwd": "/a b/\"é\"\t#: x", "key": key}
	var file bytes.Buffer
	require.NoError(t, (&Cassette{Values: values, Interactions: []Interaction{{Request: Request{URL: "https://api.test/"}, Response: Response{Status: 200}}}}).Write(&file))
	assert.True(t, cassetteStart().Match(file.Bytes()))
	read, err := Parse("a.yaml", file.Bytes())
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"cwd": values["cwd"]}, read.Values)

	for wrong, want := range map[string]string{
		"values:\ncwd: /old/place": "a.yaml:4: this belongs in the list of values", "value:\n  cwd: /old/place": "this belongs in the list of values",
		"values:\n  port: 8080\n  PORT: 9090": "a.yaml:5: the value port is given twice",
		"values: [a]":                         "a.yaml:3: values must be names", "values:\n  port: 80": "a.yaml:4: the value port has fewer than 4",
	} {
		_, rest, _ := strings.Cut(file.String(), "interactions:")
		_, err = Parse("a.yaml", []byte("---\nversion: 2\n"+wrong+"\ninteractions:"+rest))
		assert.ErrorContains(t, err, want)
	}
	_, err = Parse("a.yaml", append([]byte("values:\n  port: 8080\n"), file.Bytes()...))
	assert.ErrorContains(t, err, "a.yaml:3: the list of values must come below")
}

func FuzzMoves(f *testing.F) {
	f.Add("/home/ann", "/b", `{"a":"/home/ann/x"}`)
	f.Add(`C:\old`, `"q"`, "data: {\"text\":\"C:\\\\\"}\n\ndata: {\"text\":\"old\"}\n\n")
	f.Fuzz(func(t *testing.T, from, to, body string) {
		if moved := movedReply(from, to, body); !strings.Contains(body, escaped(strings.TrimRight(from, `/\`))) && json.Valid([]byte(body)) && !strings.Contains(body, `\`) {
			assert.Equal(t, body, moved)
		}
	})
}

func TestAValueIsSeenWhereARequestPartsFromTheOneBefore(t *testing.T) {
	const value = "order-1234"
	history := strings.Repeat("x"+value+" ", 10) // never whole
	for cut := range len(history) {
		s := newSightings(map[string]string{"order": value})
		for _, request := range []string{history, history[:cut] + "!", history[:cut] + " " + value + "5"} {
			s.note(new(simple(request, "")))
		}
		require.Empty(t, s.seen()["order"], "cut at %d", cut)
		s.note(new(simple(history[:cut]+" "+value+".", "")))
		require.Equal(t, value, s.seen()["order"], "cut at %d", cut)
	}
}
