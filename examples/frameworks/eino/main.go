// Command eino is eino's ReAct agent, over OpenAI Chat:
//
//	steptwo run --tool get_weather -- eino
package main

import (
	"context"
	"errors"
	"os"

	"github.com/cloudwego/eino-ext/components/model/openai"
	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/components/tool/utils"
	"github.com/cloudwego/eino/compose"
	"github.com/cloudwego/eino/flow/agent/react"
	"github.com/cloudwego/eino/schema"

	"github.com/steptwo/steptwo/examples/frameworks/desk"
)

func main() { desk.Main(run) }

func run(ctx context.Context, stream bool) (string, error) {
	model, modelErr := openai.NewChatModel(ctx, &openai.ChatModelConfig{
		Model: "gpt-4o", BaseURL: os.Getenv("OPENAI_BASE_URL"), APIKey: os.Getenv("OPENAI_API_KEY"),
	})
	weather, weatherErr := utils.InferTool("get_weather", "Get the weather in a city.", desk.Weather)
	order, orderErr := utils.InferTool("get_order", "Look up an order.", desk.Status)
	clock, clockErr := utils.InferTool("get_time", "Get the time.", desk.Time)
	if err := errors.Join(modelErr, weatherErr, orderErr, clockErr); err != nil {
		return "", err
	}
	agent, err := react.NewAgent(ctx, &react.AgentConfig{
		ToolCallingModel: model,
		ToolsConfig:      compose.ToolsNodeConfig{Tools: []tool.BaseTool{weather, order, clock}},
		MaxStep:          2 * desk.MaxSteps, // It counts the model and the tools apart.
	})
	if err != nil {
		return "", err
	}
	answer, err := ask(ctx, agent, stream)
	if err != nil {
		return "", err
	}
	return desk.Answer(answer.Content, answer.ResponseMeta.FinishReason, "stop")
}

func ask(ctx context.Context, agent *react.Agent, stream bool) (*schema.Message, error) {
	question := []*schema.Message{schema.UserMessage(desk.Prompt)}
	if !stream {
		return agent.Generate(ctx, question)
	}
	chunks, err := agent.Stream(ctx, question)
	if err != nil {
		return nil, err
	}
	return schema.ConcatMessageStream(chunks)
}
