// Command weather is a small agent on openai-go. Like any program on that SDK
// it reads OPENAI_BASE_URL, which is all that steptwo needs:
//
//	steptwo run --tool get_weather -- weather
//	steptwo run --tool get_weather -- weather -bug
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/openai/openai-go/v3"
)

func main() {
	log.SetFlags(0)
	var agent Agent
	flag.BoolVar(&agent.FirstCallOnly, "bug", false, "answer only the first call of each turn")
	flag.Parse()

	answer, err := agent.Run(context.Background(), openai.NewClient(), "Weather in Paris and Tokyo?")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer)
}
