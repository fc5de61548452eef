package capacity

import (
	"errors"
	"math"
	"regexp"

	"k8s.io/apimachinery/pkg/api/resource"
)

// MaxAmount is the largest amount that a quantity can give: one exbibyte. A few of them add up without overflow.
const MaxAmount = 1 << 60

// Quantity is a Kubernetes quantity that is cheap to calculate with.
// It refuses a value such as 1e999999999, which is short to write but slow to expand.
type Quantity struct{ resource.Quantity }

const maxQuantityBytes = 64

var (
	hugeExponent     = regexp.MustCompile(`[eE][+-]?\d{3}`)
	startsWithNumber = regexp.MustCompile(`^\s*[+-]?\.?\d`)
)

var errNotQuantity = errors.New("write it like 2, 500m, 1G or 1Gi")

// UnmarshalJSON implements json.Unmarshaler.
func (q *Quantity) UnmarshalJSON(text []byte) error {
	if len(text) > maxQuantityBytes || hugeExponent.Match(text) {
		return errors.New("it is out of range")
	}
	if q.Quantity.UnmarshalJSON(text) != nil {
		return errNotQuantity
	}
	return nil
}

// ParseQuantity reads a quantity such as 500m. It refuses a suffix with no number, which Kubernetes reads as 0.
func ParseQuantity(text string) (Quantity, error) {
	var q Quantity
	if !startsWithNumber.MatchString(text) {
		return q, errNotQuantity
	}
	err := q.UnmarshalJSON([]byte(text))
	return q, err
}

// Amount converts a quantity of the named resource to the units of Amounts. It rounds up, and stops at MaxAmount.
func (q Quantity) Amount(name string) int64 {
	var scale resource.Scale
	if name == CPU {
		scale = resource.Milli
	}
	if size := q.AsApproximateFloat64() * math.Pow10(-int(scale)); math.Abs(size) > MaxAmount {
		return int64(math.Copysign(MaxAmount, size))
	}
	return q.ScaledValue(scale)
}

// Quantities is a Kubernetes ResourceList.
type Quantities map[string]Quantity

// Minus returns what is left of each resource of q. That may be negative. It rounds only after it has subtracted.
func (q Quantities) Minus(used ...Quantities) Amounts {
	amounts := make(Amounts, len(q))
	for name, total := range q {
		left := Quantity{total.DeepCopy()}
		for _, u := range used {
			left.Sub(u[name].Quantity)
		}
		amounts[name] = left.Amount(name)
	}
	return amounts
}
