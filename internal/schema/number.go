package schema

import (
	"encoding/json"
	"math/big"
	"strconv"
)

// unsafeInteger is the least positive integer that a float64 cannot hold.
const unsafeInteger = 1<<53 + 1

func (g *generator) number(all conjunction, integer bool, at site) (any, *fault) {
	slot := g.numbers
	g.numbers++
	g.varied++
	g.bytes += 2
	if special := g.flavouredNumber(all, integer, at.n); special != "" && g.fits(all, special) == nil {
		g.placed = true
		return special, nil
	}
	start := numberStart(at.name)
	return g.preferSamples(all, at.n,
		func(sample any) bool {
			return start <= smallStart && is[json.Number](sample) && rational(sample).Sign() > 0
		},
		func(n int) (any, *fault) { return nthNumber(all, integer, start, slot, n) })
}

func (g *generator) flavouredNumber(all conjunction, integer bool, n int) json.Number {
	switch {
	case g.placed:
	case g.flavour == RepeatedDigits:
		return json.Number(strconv.Itoa(n+1) + "0000")
	case g.flavour == BigInteger && integer && all.declares("integer"):
		switch all.format() {
		case "int8", "uint8", "int16", "uint16", "int32", "uint32":
			return ""
		}
		return json.Number(strconv.FormatInt(unsafeInteger+2*int64(n), 10))
	}
	return ""
}

// nthNumber returns a multiple of a step within the bounds, counting from
// start steps. Each slot of one call gets a different one.
func nthNumber(all conjunction, integer bool, start, slot, n int) (any, *fault) {
	var step *big.Rat
	if integer {
		step = big.NewRat(1, 1)
	}
	for _, s := range all {
		if step == nil {
			step = s.MultipleOf
		} else if s.MultipleOf != nil {
			// The least common multiple.
			step = new(big.Rat).Mul(step, new(big.Rat).SetInt(new(big.Rat).Quo(step, s.MultipleOf).Denom()))
		}
	}
	divisible := step == nil
	if divisible {
		step = big.NewRat(1, 1)
	}
	low, high := multiples(all, step)
	const roomy = 8
	for i := 0; divisible && i < 20 && low != nil && high != nil && new(big.Int).Sub(high, low).Cmp(big.NewInt(roomy)) < 0; i++ {
		step.Quo(step, big.NewRat(10, 1))
		low, high = multiples(all, step)
	}
	if low != nil && high != nil && low.Cmp(high) > 0 {
		return nil, faultf("no number is within the bounds")
	}

	// Only positive numbers are used, if there are several.
	one := big.NewInt(1)
	if (high == nil || high.Cmp(one) > 0) && (low == nil || low.Cmp(one) < 0) {
		low = one
	} else if low == nil {
		// With no floor, count downwards.
		low, step = high.Neg(high), new(big.Rat).Neg(step)
		high, start = nil, 0
	}
	offset := big.NewInt(int64(start))
	if offset.Sub(offset, low); offset.Sign() < 0 {
		offset.SetInt64(0)
	}
	// A stride of three keeps the numbers of one call apart from the next's.
	stride := int64(3)
	var count *big.Int
	if high != nil {
		count = new(big.Int).Sub(high, low)
		if count.Add(count, one); new(big.Int).Mod(count, big.NewInt(stride)).Sign() == 0 {
			stride = 1
		}
	}
	offset.Add(offset, big.NewInt(int64(slot)+stride*int64(n)))
	if count != nil {
		offset.Mod(offset, count)
	}
	value := new(big.Rat).SetInt(offset.Add(offset, low))
	digits, _ := value.Mul(value, step).FloatPrec()
	text := value.FloatString(digits)
	if !isModest(text) {
		return nil, faultf("the number would have over %d digits", maxNumberDigits)
	}
	return json.Number(text), nil
}

// multiples returns the least and greatest k, or nil for no limit, such that
// k × step is within the bounds.
func multiples(all conjunction, step *big.Rat) (low, high *big.Int) {
	// tighten moves a limit inwards, which is up for +1 and down for -1.
	tighten := func(limit *big.Int, bound *big.Rat, inwards int, exclusive bool) *big.Int {
		if bound == nil {
			return limit
		}
		q := new(big.Rat).Quo(bound, step)
		k := new(big.Int).Div(q.Num(), q.Denom())
		if q.IsInt() && exclusive || !q.IsInt() && inwards > 0 {
			k.Add(k, big.NewInt(int64(inwards)))
		}
		if limit == nil || k.Cmp(limit) == inwards {
			return k
		}
		return limit
	}
	for _, s := range all {
		low = tighten(tighten(low, s.Minimum, +1, false), s.ExclusiveMinimum, +1, true)
		high = tighten(tighten(high, s.Maximum, -1, false), s.ExclusiveMaximum, -1, true)
	}
	return low, high
}
