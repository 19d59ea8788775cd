package reference

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/steptwo/steptwo/internal/api"
	"github.com/steptwo/steptwo/stub/wire"
)

// firstBackoff is short because the other end is a stub.
const firstBackoff = time.Millisecond

// ask gets one whole turn. A retry sends the same bytes, and runs no tool.
func (c *Conversation) ask(ctx context.Context, choice wire.Choice) (*wire.Turn, error) {
	req := c.request(choice)
	body, err := c.encode(req)
	if err != nil {
		return nil, err
	}
	address := c.codec.URL(req)
	if base := c.loop.BaseURL; base != "" {
		owners, err := url.Parse(address)
		if err != nil {
			return nil, err
		}
		address = strings.TrimSuffix(base, "/") + owners.RequestURI()
	}
	for attempt := 1; ; attempt++ {
		turn, final, err := c.attempt(ctx, address, body)
		if final || attempt >= cmp.Or(c.loop.MaxAttempts, 5) {
			return turn, err
		}
		wait := firstBackoff << min(attempt-1, 10)
		if failure, ok := errors.AsType[*wire.Error](err); ok {
			wait = cmp.Or(failure.RetryAfter, wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, errors.Join(err, ctx.Err())
		}
	}
}

// attempt sends a request once. final is false if another try may go better.
func (c *Conversation) attempt(ctx context.Context, address string, body []byte) (_ *wire.Turn, final bool, _ error) {
	if c.loop.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.loop.Timeout)
		defer cancel()
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, true, err
	}
	post.Header.Set("Content-Type", "application/json")
	resp, err := cmp.Or(c.loop.Client, http.DefaultClient).Do(post)
	if err != nil {
		return nil, false, err
	}
	defer resp.Body.Close()
	if status := resp.StatusCode; status/100 != 2 {
		// The status is the news; half a body only shortens the message.
		text, _ := io.ReadAll(resp.Body)
		failure := api.DecodeError(status, text)
		failure.RetryAfter = retryAfter(resp.Header)
		transient := status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
		return nil, !transient, failure
	}
	var turn *wire.Turn
	if c.loop.Parse != nil {
		turn, err = c.loop.Parse(resp.Body)
	} else {
		turn, err = Parse(c.loop.API, resp.Body)
	}
	if err == nil && turn == nil {
		return nil, true, errors.New("the parser returned neither a turn nor an error")
	}
	return turn, err == nil, err
}

func retryAfter(header http.Header) time.Duration {
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(ms * float64(time.Millisecond))
	}
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if when, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return time.Until(when)
	}
	return 0
}
