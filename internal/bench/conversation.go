package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
)

const (
	toolName   = "get_weather"
	arguments  = `{"city":"Paris"}`
	question   = "What is the weather in Paris?"
	answer     = "It is mild in Paris."
	stampLabel = "Ticket "
	path       = "/v1/chat/completions"

	tools = `"tools":[{"type":"function","function":{"name":"get_weather","description":"The weather in a city",` +
		`"parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}]`
)

// A workload is the size of a conversation's history, and the form of its replies.
type workload struct {
	name string
	size int
	// deltas, if set, makes every reply a stream of this many.
	deltas int
	// rounds, if set, makes a conversation go on for so many calls, each with a result of 5 KB.
	rounds int
	// conversations is how many make one measurement.
	conversations int
	// goal is how many times less CPU than aimock the server should use.
	goal float64
}

func quote(text string) string {
	quoted, err := json.Marshal(text)
	must(err)
	return string(quoted)
}

// prose returns text with the line breaks, quotes and accents of real tool output.
func prose(random *rand.Rand, size int) string {
	words := strings.Fields(`the forecast for tomorrow shows light rain over coast and a strong wind from north-west
		with clear skies inland temperatures near 14 degrees pressure rising humidity "high" café 1013 hPa`)
	var text strings.Builder
	for n := 1; text.Len() < size; n++ {
		text.WriteString(words[random.IntN(len(words))])
		if n%12 == 0 {
			text.WriteByte('\n')
		} else {
			text.WriteByte(' ')
		}
	}
	return text.String()
}

func callMessage(id, arguments string) string {
	return `{"role":"assistant","content":null,"tool_calls":[{"id":"` + id + `","type":"function","function":{"name":"` + toolName + `","arguments":` + quote(arguments) + `}}]}`
}

func resultMessage(id, content string) string {
	return `{"role":"tool","tool_call_id":"` + id + `","content":` + quote(content) + `}`
}

// history returns the start of a request: finished rounds of tool use, whose
// results run from 0.2 to 4 KB, up to the workload's size.
func (w workload) history() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	body := fmt.Appendf(nil, `{"model":"gpt-4.1-mini","stream":%t,%s,"messages":[{"role":"system","content":%s}`, w.deltas > 0, tools, quote(stampLabel+"00000000 "+prose(random, 300)))
	const framing = 600
	for i := 0; len(body)+framing < w.size; i++ {
		id := fmt.Sprintf("call_%024d", i)
		size := min(200+random.IntN(3800), max(50, w.size-framing-len(body)))
		body = fmt.Appendf(body, `,{"role":"user","content":%s},%s,%s,{"role":"assistant","content":%s}`, quote(prose(random, 60)),
			callMessage(id, fmt.Sprintf(`{"city":"Town %d"}`, i)), resultMessage(id, prose(random, size)), quote(prose(random, 100)))
	}
	return body
}

// steps counts the requests of one conversation.
func (w workload) steps() int { return max(w.rounds, 1) + 1 }

// results returns the JSON of what each of a conversation's calls gets.
func (w workload) results() (results []string) {
	if w.rounds == 0 {
		return []string{`"18 C"`}
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range w.rounds {
		results = append(results, quote(prose(random, 4700)))
	}
	return results
}

// callArguments and finalText have a length that gives the workload's deltas.
func (w workload) callArguments() string {
	if w.deltas == 0 {
		return arguments
	}
	return `{"city":"` + strings.Repeat("x", w.deltas*chunkSize-len(`{"city":""}`)) + `"}`
}

func (w workload) finalText() string {
	if w.deltas == 0 {
		return answer
	}
	return strings.Repeat("mild", w.deltas*chunkSize/len("mild"))
}

const chunkSize = 4

// aimock chooses a reply by the latest call's id, and does not count steps. So the
// talker, which is always given againID, asks for the answer by sending lastID.
const againID, lastID = "again", "last"

// A talker holds conversations, each with a question of its own.
type talker struct {
	client *http.Client
	url    string
	// start is the length of the history in body.
	start int
	body  []byte
	reply bytes.Buffer
	// echoed and final are the JSON of the call's arguments, and a piece of the last reply.
	echoed, final string
	results       []string
}

func newTalker(w workload, client *http.Client, base string) *talker {
	t := &talker{client: client, url: base + path, body: w.history(), echoed: quote(w.callArguments()), final: w.finalText()[:chunkSize], results: w.results()}
	t.start = len(t.body)
	return t
}

// converse fails unless it gets a call, and then the final text.
func (t *talker) converse(number int) error {
	if err := t.open(number); err != nil {
		return err
	}
	return t.finish()
}

func (t *talker) open(number int) error {
	// No two conversations begin alike, so nothing can be gained from a cache.
	copy(t.body[bytes.Index(t.body, []byte(stampLabel))+len(stampLabel):], fmt.Sprintf("%08d", number))
	t.body = fmt.Appendf(t.body[:t.start], `,{"role":"user","content":"%s (%d)"}`, question, number)
	return t.send()
}

func (t *talker) finish() error {
	for i, result := range t.results {
		_, rest, found := bytes.Cut(t.reply.Bytes(), []byte(`"id":"call_`))
		if !found {
			return fmt.Errorf("no call in %.300s", t.reply.Bytes())
		}
		id := string(rest[:bytes.IndexByte(rest, '"')])
		if id == againID && i == len(t.results)-1 {
			id = lastID
		}
		t.body = fmt.Appendf(t.body, `,{"role":"assistant","content":null,"tool_calls":[{"id":"call_%s","type":"function","function":{"name":"%s","arguments":%s}}]}`+
			`,{"role":"tool","tool_call_id":"call_%s","content":%s}`, id, toolName, t.echoed, id, result)
		if err := t.send(); err != nil {
			return err
		}
	}
	if !bytes.Contains(t.reply.Bytes(), []byte(`"content":"`+t.final)) {
		return fmt.Errorf("no final text in %.300s", t.reply.Bytes())
	}
	return nil
}

func (t *talker) send() error {
	resp, err := t.client.Post(t.url, "application/json", bytes.NewReader(append(t.body, "]}"...)))
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	t.reply.Reset()
	_, err = io.Copy(&t.reply, resp.Body)
	return err
}
