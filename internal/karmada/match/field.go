package match

import (
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/umpire/umpire/internal/prose"
)

// fieldTest is one compiled expression of a field selector.
type fieldTest struct {
	passes   func(*Cluster) bool
	mismatch Mismatch
}

// fieldOperators has more than In and NotIn, because Karmada's webhook does not check a static weight's selector.
var fieldOperators = map[metav1.LabelSelectorOperator]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
	"Gt": selection.GreaterThan, "Lt": selection.LessThan,
}

// compileField treats any key but zone as a label, so its values must be valid label values.
func compileField(e metav1.LabelSelectorRequirement) (func(*Cluster) bool, error) {
	operator, known := fieldOperators[e.Operator]
	if !known {
		return nil, fmt.Errorf("unknown operator %s", prose.Quote(string(e.Operator)))
	}
	if e.Key == Zone {
		return compileZone(operator, e.Values)
	}
	requirement, err := labels.NewRequirement(e.Key, operator, e.Values)
	if err != nil {
		return nil, err
	}
	return func(c *Cluster) bool { return requirement.Matches((*clusterFields)(c)) }, nil
}

func compileZone(operator selection.Operator, values []string) (func(*Cluster) bool, error) {
	isListed := func(zone string) bool { return slices.Contains(values, zone) }
	switch operator {
	case selection.In, selection.NotIn:
		return func(c *Cluster) bool { return slices.ContainsFunc(c.Zones, isListed) == (operator == selection.In) }, nil
	case selection.Exists, selection.DoesNotExist:
		return func(c *Cluster) bool { return (len(c.Zones) > 0) == (operator == selection.Exists) }, nil
	default:
		return nil, errors.New("a zone cannot be tested with Gt or Lt")
	}
}

// clusterFields presents a cluster's provider and region as labels.Labels, without making a map.
type clusterFields Cluster

func (c *clusterFields) Get(name string) string {
	switch name {
	case Provider:
		return c.Provider
	case Region:
		return c.Region
	}
	return ""
}

func (c *clusterFields) Has(name string) bool { return c.Get(name) != "" }

func (c *clusterFields) Lookup(name string) (string, bool) { return c.Get(name), c.Has(name) }
