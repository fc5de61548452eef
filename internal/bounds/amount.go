// Package bounds has the rules that SplitReplicas, ScheduleFleet and the annotation umpire/split share: how a pin,
// a min, a max and the options of balanced are read, and when they contradict each other.
package bounds

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/prose"
)

// IsNegative is the cause for a count below 0.
const IsNegative = "must not be negative, but is %d"

// Amount is a count, or a percentage of a total. The zero value is an absent one.
type Amount struct {
	value              int32
	present, isPercent bool
}

// IsSet reports whether a field has a value. Null means absent, as in Kubernetes.
func IsSet(value *structpb.Value) bool {
	_, isNull := value.GetKind().(*structpb.Value_NullValue)
	return value != nil && !isNull
}

// ReadAmount reads a count or a percentage. After an error the amount is absent.
func ReadAmount(value *structpb.Value) (Amount, error) {
	if !IsSet(value) {
		return Amount{}, nil
	}
	switch kind := value.GetKind().(type) {
	case *structpb.Value_NumberValue:
		n := kind.NumberValue
		if n >= 0 && n <= math.MaxInt32 && n == math.Trunc(n) {
			return Amount{value: int32(n), present: true}, nil
		}
		return Amount{}, fmt.Errorf("must be a whole number from 0 to %d, not %s",
			math.MaxInt32, prose.Clip(strconv.FormatFloat(n, 'f', -1, 64)))
	case *structpb.Value_StringValue:
		return readPercentage(kind.StringValue)
	default:
		return Amount{}, errors.New(`must be a count such as 3, or a percentage such as "50%"`)
	}
}

func readPercentage(text string) (Amount, error) {
	digits, hasPercentSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseUint(digits, 10, 32)
	switch {
	case err == nil && !hasPercentSign:
		return Amount{}, fmt.Errorf(`is the text "%d"; write the count %[1]d without quotes, or a percentage with %%`,
			percent)
	case err != nil || percent > 100:
		return Amount{}, fmt.Errorf(`must be a count, or a whole percentage from "0%%" to "100%%", not %s`,
			prose.Quote(text))
	default:
		return Amount{value: int32(percent), present: true, isPercent: true}, nil
	}
}

// Value is the reverse of ReadAmount.
func (a Amount) Value() *structpb.Value {
	switch {
	case !a.present:
		return nil
	case a.isPercent:
		return structpb.NewStringValue(fmt.Sprint(a.value, "%"))
	default:
		return structpb.NewNumberValue(float64(a.value))
	}
}

// IsPercent reports whether the amount needs a total.
func (a Amount) IsPercent() bool { return a.isPercent }

// rounding is how many hundredths are added to a percentage before its fraction is dropped.
type rounding int64

const (
	roundDown   rounding = 0
	roundHalfUp rounding = 50
	roundUp     rounding = 99
)

// Scale turns amounts into counts.
type Scale struct {
	// Total is negative if the request has no valid one. A percentage then counts as absent.
	Total   int64
	Elastic bool
}

// NewScale returns the scale for a total, which may be absent.
func NewScale(total *int32, elastic bool) Scale {
	if total == nil {
		return Scale{Total: -1, Elastic: elastic}
	}
	return Scale{Total: int64(*total), Elastic: elastic}
}

// HasTotal reports whether the request has a valid total.
func (s Scale) HasTotal() bool { return s.Total >= 0 }

func (s Scale) count(a Amount, r rounding, ifAbsent int64) int64 {
	switch {
	case !a.present || a.isPercent && !s.HasTotal():
		return ifAbsent
	case a.isPercent:
		return (s.Total*int64(a.value) + int64(r)) / 100
	default:
		return int64(a.value)
	}
}
