package policysplit

import (
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/umpire/umpire/internal/bounds"
	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/jsontree"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/split"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

const (
	maxTextBytes   = 32 << 10
	maxDepth       = 20
	maxDomainBytes = 253
)

var (
	targetsPath = fieldpath.New("targets")
	domainsPath = fieldpath.New("balanced", "domains")

	topFields      = []string{"balanced", "domainLabel", "immovable", "targets"}
	balancedFields = []string{"survive", "domains", "maxMoves"}
	selectorFields = []string{"clusterNames", "labelSelector"}
	entryFields    = slices.Concat(selectorFields,
		[]string{"replicas", "min", "max", "weight", "capacity", "limit", "tier", "domain"})
)

// Parse reads an annotation. The error is a *refusal.Error that names every bad field.
// A field's path starts at the top of the annotation, and Line finds it.
func Parse(text string) (*Settings, error) {
	doc, broken := readDocument(text)
	if broken != nil {
		return nil, refusal.Invalid(nil, "%v", broken)
	}
	p := parser{settings: &Settings{text: text, balanced: &umpirev1.Balanced{}}}
	if doc != nil {
		p.read(string(doc.JSON))
	}
	err := p.bad.Err()
	if err != nil {
		return nil, err
	}
	return p.settings, nil
}

// Line returns the line of an annotation's text, from 1, that has a field or the nearest field that holds it.
// For a text that is not valid YAML it returns the line of that mistake.
func Line(text string, path fieldpath.Path) int {
	doc, broken := readDocument(text)
	switch {
	case broken != nil:
		return max(1, broken.Line)
	case doc == nil:
		return 1
	default:
		return max(1, doc.LineOf(path))
	}
}

// readDocument returns the only document of a text, or nil if it has none.
func readDocument(text string) (*yamldoc.Document, *yamldoc.Error) {
	if len(text) > maxTextBytes {
		return nil, &yamldoc.Error{Line: 1, Cause: "the text is longer than the limit of 32 KiB"}
	}
	var only *yamldoc.Document
	for doc := range yamldoc.Read([]byte(text)) {
		switch {
		case doc.Err != nil:
			return nil, doc.Err
		case only != nil:
			return nil, &yamldoc.Error{Line: doc.Line(), Cause: "a second YAML document starts here, but only one is allowed"}
		case len(doc.Repeats) > 0:
			return nil, &doc.Repeats[0]
		}
		only = doc
	}
	return only, nil
}

type parser struct {
	settings *Settings
	bad      refusal.Fields
}

func (p *parser) read(json string) {
	root, err := jsontree.Parse(json, maxDepth)
	switch {
	case err != nil:
		p.bad.Addf(nil, "the text cannot be read: %v", err)
		return
	case root.IsNull():
		return
	case !root.IsObject():
		p.bad.Addf(nil, "the text must be a YAML object, such as {} or \"domainLabel: region\"")
		return
	}
	var workload umpirev1.Workload
	for name, value := range root.All() {
		switch {
		case name == "targets":
			p.readEntries(value)
		case name == "balanced" && value.IsObject():
			p.decode(nil, name, p.withoutMisplaced(value), &workload)
		case name == "domainLabel" && value.IsNull():
			p.bad.Addf(fieldpath.New(name), hasNoValue)
		case slices.Contains(topFields, name):
			p.decode(nil, name, value, &workload)
		case slices.Contains(balancedFields, name):
			p.misplaced(fieldpath.New(name), "inside balanced")
		case slices.Contains(entryFields, name) && name != bounds.FieldPin: // here, replicas would mean the total
			p.misplaced(fieldpath.New(name), "in an entry of targets")
		default:
			p.bad.Unknown(nil, name, topFields)
		}
	}
	p.settings.immovable = workload.GetImmovable()
	p.readDomainLabel(workload.GetDomainLabel())
	if workload.GetBalanced() != nil {
		p.readBalanced(workload.GetBalanced(), root.Get("balanced"))
	}
}

// decode adds one field of the object at parent to a message, and reports whether the field is valid.
func (p *parser) decode(parent fieldpath.Path, name string, value *jsontree.Node, into proto.Message) bool {
	part := into.ProtoReflect().New().Interface()
	err := wire.DecodeJSON([]byte("{"+jsontree.String(name).String()+":"+value.String()+"}"), part)
	proto.Merge(into, part)
	if err == nil {
		return true
	}
	refused := refusal.From(err)
	if len(refused.Fields) == 0 {
		p.bad.Addf(parent.Field(name), "%s", refused.Message)
	}
	for _, field := range refused.Fields {
		if len(field.Path) == 0 {
			field.Path = fieldpath.New(name)
		}
		field.Path = parent.Join(field.Path)
		p.bad.Add(field)
	}
	return false
}

func (p *parser) readDomainLabel(key string) {
	p.settings.domainLabel = key
	if key != "" && len(validation.IsQualifiedName(key)) > 0 {
		p.bad.Addf(fieldpath.New("domainLabel"), "must be the key of a label, such as region, not %s", prose.Quote(key))
	}
}

func (p *parser) readBalanced(balanced *umpirev1.Balanced, source *jsontree.Node) {
	p.settings.balanced = balanced
	elastic := source.Get("elastic")
	if !elastic.IsNull() && elastic.String() == "false" {
		p.bad.Addf(fieldpath.New("balanced", "elastic"), "cannot be turned off, because the total may change at any time")
	}
	// Elastic bounds that are valid at one total are valid at all.
	var bad refusal.Fields
	bounds.Reader{Scale: bounds.Scale{Elastic: true}, Bad: &bad, AllowsAnyDomain: true}.Read(balanced, nil)
	for _, field := range bad.List() {
		if !p.isInsideBadField(field.Path) {
			p.bad.Add(field)
		}
	}
	for i, d := range balanced.GetDomains() {
		p.checkDomainName(domainsPath.Index(i).Field("name"), d.GetName())
		least, _ := bounds.ReadAmount(d.GetMin()) // the Reader has reported these errors
		most, _ := bounds.ReadAmount(d.GetMax())
		p.checkOrder(domainsPath.Index(i), least, most)
	}
}

// isInsideBadField reports whether a path is at or below a field that could not be decoded, and so seems absent.
func (p *parser) isInsideBadField(path fieldpath.Path) bool {
	return slices.ContainsFunc(p.bad.List(), func(field refusal.Field) bool {
		_, isInside := path.CutPrefix(field.Path)
		return isInside
	})
}

func (p *parser) checkDomainName(path fieldpath.Path, name string) {
	if len(name) > maxDomainBytes {
		p.bad.Addf(path, "is longer than the limit of %d bytes", maxDomainBytes)
	}
}

// checkOrder refuses a min that is above the max beside it at every total. Elastic bounds would hide that mistake.
func (p *parser) checkOrder(parent fieldpath.Path, least, most bounds.Amount) {
	var t split.Target
	bounds.Scale{Total: 100}.Resolve(bounds.Target{Min: least, Max: most}, &t)
	conflict := bounds.MinConflict(t.Min, t.Max)
	if conflict != nil && least.IsPercent() == most.IsPercent() {
		p.bad.Addf(parent.Field(conflict.Field), "is %s, above the max of %s", showAmount(least), showAmount(most))
	}
}

func showAmount(a bounds.Amount) string {
	if a.IsPercent() {
		return a.Value().GetStringValue()
	}
	return strconv.Itoa(int(a.Value().GetNumberValue()))
}

func (p *parser) readEntries(list *jsontree.Node) {
	if list.IsNull() {
		return
	}
	if !list.IsArray() {
		p.bad.Addf(targetsPath, "must be a list")
		return
	}
	for i, node := range list.Children() {
		if !node.IsObject() {
			p.bad.Addf(targetsPath.Index(i), "must be an object, such as {min: 1}")
			continue
		}
		p.settings.entries = append(p.settings.entries, p.readEntry(targetsPath.Index(i), node))
	}
}

func (p *parser) readEntry(path fieldpath.Path, node *jsontree.Node) entry {
	var affinity umpirev1.ClusterAffinity
	var target umpirev1.WorkloadTarget
	for name, value := range node.All() {
		switch {
		case name == "labelSelector" && value.IsObject():
			p.bad.Addf(path.Field(name), "must be a string in kubectl's syntax, such as \"cost=high\", not an object")
		case slices.Contains(selectorFields, name):
			// An empty one is often a template's missing value. It must not apply the entry to every cluster.
			if p.decode(path, name, value, &affinity) && len(value.Children()) == 0 && isBlank(value) {
				p.bad.Addf(path.Field(name), "must not be empty; leave it out to mean every cluster")
			}
		case slices.Contains(entryFields, name) && value.IsNull():
			p.bad.Addf(path.Field(name), hasNoValue)
		case slices.Contains(entryFields, name):
			p.decode(path, name, value, &target)
		default:
			p.unknownInEntry(path, name, node)
		}
	}
	return entry{
		clusterNames: affinity.GetClusterNames(),
		selector:     p.readSelector(path.Field("labelSelector"), affinity.GetLabelSelector()),
		fields:       p.readFields(path, &target),
	}
}

func isBlank(value *jsontree.Node) bool {
	text, _ := value.Text()
	return strings.TrimSpace(text) == ""
}

func (p *parser) readSelector(path fieldpath.Path, text string) labels.Requirements {
	selector, err := labels.ParseToRequirements(text)
	if err != nil {
		p.bad.Addf(path, "%s is not a selector: %s", prose.Quote(text), prose.Clip(err.Error()))
	}
	return selector
}

func (p *parser) readFields(path fieldpath.Path, t *umpirev1.WorkloadTarget) fields {
	amount := func(name string, value *structpb.Value) bounds.Amount {
		a, err := bounds.ReadAmount(value)
		if err != nil {
			p.bad.Addf(path.Field(name), "%v", err)
		}
		return a
	}
	f := fields{
		amounts: bounds.Target{
			Pin: amount(bounds.FieldPin, t.GetReplicas()),
			Min: amount(bounds.FieldMin, t.GetMin()),
			Max: amount(bounds.FieldMax, t.GetMax()),
		},
		weight:   readCount(&p.bad, path.Field("weight"), t.Weight),
		capacity: readCount(&p.bad, path.Field("capacity"), t.Capacity),
		limit:    readCount(&p.bad, path.Field("limit"), t.Limit),
		tier:     readCount(&p.bad, path.Field("tier"), t.Tier),
		domain:   t.GetDomain(),
	}
	p.checkOrder(path, f.amounts.Min, f.amounts.Max)
	p.checkDomainName(path.Field("domain"), f.domain)
	return f
}

func readCount[N int32 | int64](bad *refusal.Fields, path fieldpath.Path, value *N) optional[N] {
	if value == nil {
		return optional[N]{}
	}
	if *value < 0 {
		bad.Addf(path, bounds.IsNegative, *value)
	}
	return some(*value)
}
