// Package desk holds what the framework examples share: three tools as plain
// functions, and a main function.
package desk

import (
	"context"
	"flag"
	"fmt"
	"log"
)

// Prompt is the question that every example asks.
const Prompt = "Weather in Paris and Tokyo?"

// MaxSteps ends a conversation in which the model never stops calling tools.
const MaxSteps = 20

// City holds the arguments of get_weather.
type City struct {
	City string `json:"city"`
}

// Order holds the arguments of get_order.
type Order struct {
	ID int64 `json:"id"`
}

// Weather is the tool get_weather.
func Weather(_ context.Context, in City) (string, error) {
	return "18°C and clear in " + in.City, nil
}

// Status is the tool get_order.
func Status(_ context.Context, in Order) (string, error) {
	return fmt.Sprintf("order %d has shipped", in.ID), nil
}

// Time is the tool get_time.
func Time(context.Context, struct{}) (string, error) { return "12:00", nil }

// Answer returns a run's text, or an error if its last turn did not end in the
// usual way. The frameworks report the reason, and leave this to their caller.
func Answer[Reason ~string](text string, reason, usual Reason) (string, error) {
	if reason != usual {
		return "", fmt.Errorf("the model stopped early: %q", reason)
	}
	return text, nil
}

// Main reads the flag -stream, runs an agent and prints its answer.
func Main(agent func(ctx context.Context, stream bool) (string, error)) {
	log.SetFlags(0)
	stream := flag.Bool("stream", true, "stream the replies")
	flag.Parse()
	answer, err := agent(context.Background(), *stream)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}
