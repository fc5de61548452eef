package schedule

import (
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/solver"
)

// maxDecimals is how many digits a Kubernetes quantity keeps after the point.
const maxDecimals = 9

var powersOfTen = [maxDecimals + 1]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// quantity is a Kubernetes quantity from 0 to solver.MaxAmount.
type quantity struct {
	whole, billionths int64
	format            resource.Format
}

// quantityText returns a quantity as it was written.
func quantityText(value *structpb.Value) (string, error) {
	switch kind := value.GetKind().(type) {
	case *structpb.Value_StringValue:
		return kind.StringValue, nil
	case *structpb.Value_NumberValue:
		return strconv.FormatFloat(kind.NumberValue, 'f', -1, 64), nil
	default:
		return "", errors.New(`must be a quantity such as 2, "500m" or "1Gi"`)
	}
}

func parseQuantity(text string) (quantity, error) {
	parsed, err := capacity.ParseQuantity(text)
	switch {
	case err != nil:
		return quantity{}, fmt.Errorf("%s is not a quantity: %w", prose.Quote(text), err)
	case parsed.Sign() < 0:
		return quantity{}, fmt.Errorf("must not be negative, but is %s", prose.Clip(text))
	case parsed.Cmp(*resource.NewQuantity(solver.MaxAmount, resource.BinarySI)) > 0:
		return quantity{}, fmt.Errorf("must be at most 1Ei, but is %s", prose.Clip(text))
	}
	q := quantity{whole: parsed.Value(), format: parsed.Format} // Value rounds up
	excess := resource.NewQuantity(q.whole, resource.DecimalSI)
	excess.Sub(parsed.Quantity)
	if !excess.IsZero() {
		q.whole--
		q.billionths = powersOfTen[maxDecimals] - excess.ScaledValue(resource.Nano)
	}
	return q, nil
}

func (q quantity) isZero() bool { return q.whole == 0 && q.billionths == 0 }

// decimals is how many digits q has after the point.
func (q quantity) decimals() int {
	decimals := 0
	for q.billionths%powersOfTen[maxDecimals-decimals] != 0 {
		decimals++
	}
	return decimals
}

// unitsDown returns q in units that have this many decimals, rounded down. It stops at solver.MaxAmount.
func (q quantity) unitsDown(decimals int) int64 {
	if q.whole > solver.MaxAmount/powersOfTen[decimals] {
		return solver.MaxAmount
	}
	return min(q.whole*powersOfTen[decimals]+q.billionths/powersOfTen[maxDecimals-decimals], solver.MaxAmount)
}

// unitsUp is unitsDown, rounded up.
func (q quantity) unitsUp(decimals int) int64 {
	if q.decimals() > decimals {
		return q.unitsDown(decimals) + 1
	}
	return q.unitsDown(decimals)
}

// minus writes what is left of q after some units are taken.
func (q quantity) minus(taken wideSum, decimals int) string {
	left := big.NewInt(q.whole)
	left.Mul(left, big.NewInt(powersOfTen[maxDecimals]))
	left.Add(left, big.NewInt(q.billionths))
	return formatBillionths(left.Sub(left, taken.billionths(decimals)), q.format)
}

// formatBillionths writes an amount as a canonical quantity.
func formatBillionths(billionths *big.Int, format resource.Format) string {
	var q resource.Quantity
	q.Add(resource.MustParse(billionths.String() + "n"))
	q.Format = format
	if q.CmpInt64(1<<62) > 0 {
		q.Format = resource.DecimalExponent // the other formats have no suffix for a very large amount
	}
	return q.String()
}

// wideSum is a sum of amounts in 128 bits. An unbounded cluster can hold more than an int64 does.
type wideSum struct{ high, low uint64 }

// add adds what some replicas take. Neither number may be negative.
func (s *wideSum) add(replicas, each int64) {
	high, low := bits.Mul64(uint64(replicas), uint64(each))
	var carry uint64
	s.low, carry = bits.Add64(s.low, low, 0)
	s.high += high + carry
}

func (s wideSum) isAbove(amount int64) bool { return s.high > 0 || s.low > uint64(amount) }

func (s wideSum) billionths(decimals int) *big.Int {
	n := new(big.Int).SetUint64(s.high)
	n.Lsh(n, 64)
	n.Add(n, new(big.Int).SetUint64(s.low))
	return n.Mul(n, big.NewInt(powersOfTen[maxDecimals-decimals]))
}

func times(replicas, each int64) wideSum {
	var s wideSum
	s.add(replicas, each)
	return s
}
