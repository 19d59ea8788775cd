// The agent of a user who has nothing but the standard library and steptwo.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"os"
)

func main() {
	if err := ask(os.Getenv("STEPTWO_URL"), len(os.Args) > 1); err != nil {
		log.Fatal(err)
	}
}

func ask(base string, firstOnly bool) error {
	messages := []any{map[string]any{"role": "user", "content": "Weather in Paris and Tokyo?"}}
	tools := json.RawMessage(`[{"type":"function","function":{"name":"get_weather",
		"parameters":{"type":"object","properties":{"city":{"type":"string"}},"required":["city"]}}}]`)
	for range 5 {
		body, err := json.Marshal(map[string]any{"model": "gpt-4.1", "messages": messages, "tools": tools})
		if err != nil {
			return err
		}
		resp, err := http.Post(base+"/v1/chat/completions", "application/json", bytes.NewReader(body))
		if err != nil {
			return err
		}
		var reply struct {
			Choices []struct{ Message map[string]any }
		}
		if err := errors.Join(json.NewDecoder(resp.Body).Decode(&reply), resp.Body.Close()); err != nil {
			return err
		}
		if len(reply.Choices) == 0 {
			return errors.New(resp.Status)
		}
		calls, _ := reply.Choices[0].Message["tool_calls"].([]any)
		if len(calls) == 0 {
			return nil
		}
		if messages = append(messages, reply.Choices[0].Message); firstOnly {
			calls = calls[:1]
		}
		for _, call := range calls {
			messages = append(messages, map[string]any{"role": "tool", "tool_call_id": call.(map[string]any)["id"], "content": "18 C"})
		}
	}
	return errors.New("too many steps")
}
