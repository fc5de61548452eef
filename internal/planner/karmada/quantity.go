package karmada

import (
	"errors"
	"math"
	"regexp"

	apiresource "k8s.io/apimachinery/pkg/api/resource"

	"github.com/umpire/umpire/internal/capacity"
)

// quantity is a Kubernetes quantity of a size that arithmetic can bear: 1e999999999 is short to write.
type quantity struct{ apiresource.Quantity }

var vast = regexp.MustCompile(`[eE][+-]?\d{3}`)

func (q *quantity) UnmarshalJSON(text []byte) error {
	if len(text) > 64 || vast.Match(text) {
		return errors.New("it is out of range")
	}
	return q.Quantity.UnmarshalJSON(text)
}

// amounts is resources in Karmada's units: thousandths of a CPU, and whole units of the rest.
type amounts = capacity.Amounts

// largest keeps sums of amounts from overflowing. It is an exbibyte.
const largest = math.MaxInt64 >> 3

func (q *quantity) amount(name string) int64 {
	scale, factor := apiresource.Scale(0), 1.0
	if name == "cpu" {
		scale, factor = apiresource.Milli, 1000
	}
	if size := q.AsApproximateFloat64() * factor; math.Abs(size) > largest {
		return int64(math.Copysign(largest, size))
	}
	return q.ScaledValue(scale)
}
