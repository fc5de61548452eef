package policysplit

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// maxNameWarnings bounds the time for suggestions, and the Events of one binding.
const maxNameWarnings = 10

// Check warns about the names in the settings that none of the clusters has. They may be misspelt, or be those of a
// cluster that is lost. Each note has a field for Line, and the nearest name as its suggestion.
func (s *Settings) Check(clusters []*karmada.Cluster) []*umpirev1.Note {
	return newKnownNames(clusters).check(s)
}

// knownNames is the names that an annotation can use.
type knownNames struct {
	clusters    []*karmada.Cluster
	names, keys bounds.Names
}

func newKnownNames(clusters []*karmada.Cluster) knownNames {
	var names, keys []string
	for _, c := range clusters {
		names = append(names, c.Name)
		keys = slices.AppendSeq(keys, maps.Keys(c.Labels))
		for _, key := range ownFields {
			if hasKey(c, key) {
				keys = append(keys, key)
			}
		}
	}
	return knownNames{clusters, bounds.NewNames(names), bounds.NewNames(keys)}
}

func (k knownNames) check(s *Settings) []*umpirev1.Note {
	c := checker{knownNames: k}
	if s.domainLabel != "" {
		c.expect(k.keys, s.domainLabel, bounds.DomainLabelMissing, fieldpath.New("domainLabel"), "has the label")
	}
	if len(s.balanced.GetDomains()) > 0 {
		domains := k.domains(s)
		for i, d := range s.balanced.GetDomains() {
			c.expect(domains, d.GetName(), bounds.DomainNotListed, domainsPath.Index(i).Field("name"), "is in the domain")
		}
	}
	for i := range s.entries {
		c.checkEntry(targetsPath.Index(i), &s.entries[i])
	}
	return c.warnings
}

// checker collects the warnings about one annotation.
type checker struct {
	knownNames
	warnings []*umpirev1.Note
}

func (c *checker) isFull() bool { return len(c.warnings) == maxNameWarnings }

func (c *checker) expect(known bounds.Names, name string, code notes.Code, path fieldpath.Path, problem string) {
	if known.Has(name) || c.isFull() {
		return
	}
	note := notes.Newf(code, "", "In %s, %s: no cluster %s %s.", Key, path, problem, prose.Quote(name))
	nearest := known.Nearest(name)
	if nearest != "" {
		note.Message += fmt.Sprintf(" The nearest name is %s.", prose.Quote(nearest))
	}
	c.warnings = append(c.warnings, notes.WithSuggestion(notes.WithField(note, path), nearest))
}

func (c *checker) checkEntry(path fieldpath.Path, e *entry) {
	earlier := len(c.warnings)
	for n, name := range e.clusterNames {
		c.expect(c.names, name, bounds.ClusterNotListed, path.Field("clusterNames").Index(n), "is named")
	}
	selectorPath := path.Field("labelSelector")
	for _, r := range e.selector {
		c.checkRequirement(selectorPath, r)
	}
	if len(e.selector) == 0 || len(c.warnings) > earlier || c.isFull() || slices.ContainsFunc(c.clusters, e.appliesTo) {
		return
	}
	among := ""
	if len(e.clusterNames) > 0 {
		among = " in clusterNames"
	}
	note := notes.Newf(bounds.LabelNotListed, "", "In %s, %s: no cluster%s matches it, so the entry has no effect.",
		Key, selectorPath, among)
	c.warnings = append(c.warnings, notes.WithField(note, selectorPath))
}

func (c *checker) checkRequirement(path fieldpath.Path, r labels.Requirement) {
	c.expect(c.keys, r.Key(), bounds.LabelNotListed, path, "has the label")
	if !c.keys.Has(r.Key()) || r.Operator() == selection.GreaterThan || r.Operator() == selection.LessThan {
		return
	}
	values := c.values(r.Key())
	for _, value := range r.ValuesUnsorted() {
		// A value that no cluster has now is often right, so only a likely typo gets a warning.
		if !values.Has(value) && len(values.TyposOf(value)) > 0 {
			c.expect(values, value, bounds.LabelNotListed, path, "has the "+r.Key())
		}
	}
}

func (k knownNames) domains(s *Settings) bounds.Names {
	names := make([]string, len(k.clusters))
	for i, c := range k.clusters {
		names[i] = s.domainOf(c, s.fieldsOf(c))
	}
	return bounds.NewNames(names)
}

func (k knownNames) values(key string) bounds.Names {
	var all []string
	for _, c := range k.clusters {
		values := fieldValues(c, key)
		if len(values) == 0 && hasKey(c, key) {
			values = []string{c.Labels[key]}
		}
		all = append(all, values...)
	}
	return bounds.NewNames(all)
}
