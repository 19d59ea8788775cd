package main

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// A pool does work on several goroutines, and delivers it in order.
type pool[Item, Result any] struct {
	workers int
	// The items begun but not yet delivered weigh at most budget. One that is
	// heavier is done alone.
	budget int64
	weigh  func(Item) int64
	do     func(context.Context, Item) Result
}

// each delivers every item's result, until ctx ends or deliver fails. It
// returns only when all work has stopped.
func (p pool[Item, Result]) each(ctx context.Context, items []Item, deliver func(Item, Result) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	type slot struct {
		result Result
		done   bool
		weight int64
	}
	var (
		taking, delivering sync.Mutex
		taken, delivered   int
		slots              = make([]slot, len(items))
		room               = semaphore.NewWeighted(p.budget)
		workers            sync.WaitGroup
	)
	// Room is taken in order, so that the next item to deliver never waits for it.
	take := func() (i int, weight int64, ok bool) {
		taking.Lock()
		defer taking.Unlock()
		if i = taken; i == len(items) {
			return 0, 0, false
		}
		taken++
		weight = min(p.weigh(items[i]), p.budget)
		return i, weight, room.Acquire(ctx, weight) == nil
	}
	for range min(p.workers, len(items)) {
		workers.Go(func() {
			for i, weight, ok := take(); ok; i, weight, ok = take() {
				result := p.do(ctx, items[i])
				delivering.Lock()
				slots[i] = slot{result, true, weight}
				for ; ctx.Err() == nil && delivered < len(slots) && slots[delivered].done; delivered++ {
					if err := deliver(items[delivered], slots[delivered].result); err != nil {
						stop(err)
					}
					room.Release(slots[delivered].weight)
					slots[delivered] = slot{}
				}
				delivering.Unlock()
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}
