package wire

// The two halves of Inspect, for the test that compares them.
var (
	IsClearlyValid    = isClearlyValid
	InspectEveryField = inspectEveryField
)
