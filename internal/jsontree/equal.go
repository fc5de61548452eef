package jsontree

import (
	"math/big"
	"strings"
)

// Equal compares two values as RFC 6902's test does: objects in any order, and numbers by value.
func Equal(a, b *Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.isShared() && a.text == b.text:
		return true
	case a.isNumber() && b.isNumber():
		return canonicalNumber(a.text) == canonicalNumber(b.text)
	case a.firstByte != b.firstByte:
		return false
	case a.firstByte == '"':
		return unquote(a.text) == unquote(b.text)
	default:
		return equalChildren(a, b)
	}
}

// equalChildren compares two objects or two arrays.
func equalChildren(a, b *Node) bool {
	if a.countChildren() != b.countChildren() {
		return false
	}
	for i, c := range a.children {
		if a.IsArray() && !Equal(c.node, b.children[i].node) {
			return false
		}
		if a.IsObject() && c.node != nil && !Equal(c.node, b.Get(c.key)) {
			return false
		}
	}
	return true
}

func (n *Node) isNumber() bool { return n.firstByte == '-' || isDigit(n.firstByte) }

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func (n *Node) countChildren() int {
	count := 0
	for range n.All() {
		count++
	}
	return count
}

// canonicalNumber writes a number as digits and an exponent, so that 1, 1.0 and 10e-1 have the same text.
// It does not compute the value, because a short text such as 1e999999999 would need too much memory.
func canonicalNumber(number string) string {
	const maxExponentBytes = 64
	mantissa, exponentText, _ := strings.Cut(strings.ToLower(number), "e")
	if len(exponentText) > maxExponentBytes {
		return number
	}
	exponent, ok := new(big.Int).SetString(exponentText, 10)
	if !ok {
		exponent = new(big.Int)
	}
	unsigned, isNegative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	exponent.Add(exponent, big.NewInt(int64(len(whole)-len(digits))))
	digits = strings.TrimLeft(digits, "0")
	if digits == "" {
		return "0"
	}
	if isNegative {
		digits = "-" + digits
	}
	return digits + "e" + exponent.String()
}
