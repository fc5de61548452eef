package client

import (
	"strconv"

	"google.golang.org/protobuf/types/known/structpb"
)

// Count is a number, such as 3, for a target's replicas, min or max, or a holder's tier.
func Count(n int32) *structpb.Value { return structpb.NewNumberValue(float64(n)) }

// Percent is a share of the total, such as "50%", for a target's replicas, min or max.
func Percent(n int32) *structpb.Value { return structpb.NewStringValue(strconv.Itoa(int(n)) + "%") }
