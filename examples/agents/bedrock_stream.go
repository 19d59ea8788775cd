package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	smithydocument "github.com/aws/smithy-go/document"
)

// converseStream gathers a stream's deltas into blocks, which the SDK leaves to its user.
func converseStream(ctx context.Context, client *bedrockruntime.Client, input *bedrockruntime.ConverseInput) ([]types.ContentBlock, types.StopReason, error) {
	output, err := client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{
		ModelId: input.ModelId, Messages: input.Messages, ToolConfig: input.ToolConfig,
		AdditionalModelRequestFields: input.AdditionalModelRequestFields,
	})
	if err != nil {
		return nil, "", err
	}
	stream := output.GetStream()
	defer stream.Close()

	drafts := map[int32]*draft{}
	at := func(index *int32) *draft {
		i := aws.ToInt32(index)
		drafts[i] = cmp.Or(drafts[i], &draft{})
		return drafts[i]
	}
	var reason types.StopReason
	for event := range stream.Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			if start, ok := event.Value.Start.(*types.ContentBlockStartMemberToolUse); ok {
				at(event.Value.ContentBlockIndex).call = &start.Value
			}
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			at(event.Value.ContentBlockIndex).add(event.Value.Delta)
		case *types.ConverseStreamOutputMemberMessageStop:
			reason = event.Value.StopReason
		}
	}
	if err := stream.Err(); err != nil {
		return nil, "", err
	}
	var blocks []types.ContentBlock
	for _, i := range slices.Sorted(maps.Keys(drafts)) {
		block, err := drafts[i].block()
		if err != nil {
			return nil, "", err
		}
		blocks = append(blocks, block)
	}
	return blocks, reason, nil
}

// A draft is a block whose deltas are still arriving.
type draft struct {
	call                              *types.ToolUseBlockStart
	text, input, reasoning, signature string
	redacted                          []byte
}

func (d *draft) add(delta types.ContentBlockDelta) {
	switch delta := delta.(type) {
	case *types.ContentBlockDeltaMemberText:
		d.text += delta.Value
	case *types.ContentBlockDeltaMemberToolUse:
		d.input += aws.ToString(delta.Value.Input)
	case *types.ContentBlockDeltaMemberReasoningContent:
		switch delta := delta.Value.(type) {
		case *types.ReasoningContentBlockDeltaMemberText:
			d.reasoning += delta.Value
		case *types.ReasoningContentBlockDeltaMemberSignature:
			d.signature += delta.Value
		case *types.ReasoningContentBlockDeltaMemberRedactedContent:
			d.redacted = append(d.redacted, delta.Value...)
		}
	}
}

func (d *draft) block() (types.ContentBlock, error) {
	switch {
	case d.call != nil:
		var input any
		decoder := json.NewDecoder(strings.NewReader(cmp.Or(d.input, "{}")))
		decoder.UseNumber()
		if err := decoder.Decode(&input); err != nil {
			return nil, fmt.Errorf("the arguments of %s: %w", aws.ToString(d.call.Name), err)
		}
		return &types.ContentBlockMemberToolUse{Value: types.ToolUseBlock{
			ToolUseId: d.call.ToolUseId, Name: d.call.Name, Input: document.NewLazyDocument(keepNumbers(input)),
		}}, nil
	case d.redacted != nil:
		return &types.ContentBlockMemberReasoningContent{Value: &types.ReasoningContentBlockMemberRedactedContent{Value: d.redacted}}, nil
	case d.reasoning != "" || d.signature != "":
		return &types.ContentBlockMemberReasoningContent{Value: &types.ReasoningContentBlockMemberReasoningText{
			Value: types.ReasoningTextBlock{Text: &d.reasoning, Signature: &d.signature},
		}}, nil
	}
	return &types.ContentBlockMemberText{Value: d.text}, nil
}

// keepNumbers gives numbers the one type that a document writes exactly: it
// would round a float64, and quote a json.Number.
func keepNumbers(value any) any {
	switch value := value.(type) {
	case json.Number:
		return smithydocument.Number(value)
	case []any:
		for i, item := range value {
			value[i] = keepNumbers(item)
		}
	case map[string]any:
		for key, item := range value {
			value[key] = keepNumbers(item)
		}
	}
	return value
}
