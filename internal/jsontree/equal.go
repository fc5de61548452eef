package jsontree

import (
	"math/big"
	"strings"
)

// Equal compares two values as RFC 6902's test does: objects in any order, numbers by value.
func Equal(a, b *Node) bool {
	switch {
	case a == nil || b == nil:
		return a == b
	case a.text != "" && a.text == b.text:
		return true
	case a.isNumber() && b.isNumber():
		return canonical(a.text) == canonical(b.text)
	case a.first != b.first:
		return false
	case a.first == '"':
		return unquote(a.text) == unquote(b.text)
	case a.count() != b.count():
		return false
	}
	for i, c := range a.children {
		if a.IsArray() && !Equal(c.node, b.children[i].node) || a.IsObject() && c.node != nil && !Equal(c.node, b.Get(c.key)) {
			return false
		}
	}
	return true
}

func (n *Node) isNumber() bool { return n.first == '-' || n.first >= '0' && n.first <= '9' }

func (n *Node) count() int {
	count := 0
	for range n.All() {
		count++
	}
	return count
}

// canonical spells a number as digits and an exponent, so that 1, 1.0 and 10e-1
// agree without ever being expanded: 1e999999999 is a short thing to write.
func canonical(number string) string {
	const longestExponent = 64
	mantissa, power, _ := strings.Cut(strings.ToLower(number), "e")
	if len(power) > longestExponent {
		return number
	}
	exponent, ok := new(big.Int).SetString(power, 10)
	if !ok {
		exponent = new(big.Int)
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	exponent.Add(exponent, big.NewInt(int64(len(whole)-len(digits))))
	if digits = strings.TrimLeft(digits, "0"); digits == "" {
		return "0"
	}
	return mantissa[:len(mantissa)-len(unsigned)] + digits + "e" + exponent.String()
}
