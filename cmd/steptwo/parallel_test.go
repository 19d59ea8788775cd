package main

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestPoolKeepsOrderAndBudget(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const budget = 10
		weights := rapid.SliceOf(rapid.Int64Range(1, 2*budget)).Draw(t, "weights")
		var held atomic.Int64
		p := pool[int64, int64]{
			workers: rapid.IntRange(1, 8).Draw(t, "workers"), budget: budget, weigh: func(w int64) int64 { return w },
			do: func(_ context.Context, w int64) int64 {
				assert.LessOrEqual(t, held.Add(min(w, budget)), int64(budget))
				runtime.Gosched()
				return w
			},
		}
		var delivered []int64
		require.NoError(t, p.each(context.Background(), weights, func(_, w int64) error {
			held.Add(-min(w, budget))
			delivered = append(delivered, w)
			return nil
		}))
		assert.True(t, slices.Equal(weights, delivered))
	})
}

func TestPoolStopsAtFirstError(t *testing.T) {
	failure, done := errors.New("full disk"), 0
	p := pool[int, int]{workers: 1, budget: 5, weigh: func(int) int64 { return 1 }, do: func(context.Context, int) int { done++; return 0 }}
	assert.ErrorIs(t, p.each(t.Context(), make([]int, 100), func(int, int) error { return failure }), failure)
	assert.Equal(t, 1, done)
}
