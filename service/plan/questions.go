package plan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/legacy"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// questions is a request's flags, parsed.
type questions struct {
	only       []reference
	without    []string
	scales     []scale
	conditions []fleet.Condition
}

// reference names items as KIND/NAME or KIND/NAMESPACE/NAME.
type reference struct{ text, kind, namespace, name string }

type scale struct {
	reference
	from, to int32
	sweeps   bool
	key      fleet.ItemKey // once resolved
}

var (
	referenceForm = regexp.MustCompile(`^([^/]+)/(?:([^/]+)/)?([^/]+)$`)
	scaleForm     = regexp.MustCompile(`^(.+)=(\d+)(?:\.\.(\d+))?$`)
	conditionForm = regexp.MustCompile(`^([^:]+):(.+)=([^=]+)$`)
)

func parseQuestions(req *umpirev1.PlanRequest, limits Limits) (*questions, error) {
	q := &questions{without: req.GetWithout()}
	var bad refusal.Fields
	if len(req.GetFiles())+len(req.GetLive()) == 0 {
		bad.Addf(fieldpath.New("files"), "needs at least one file")
	}
	parseReference := func(path, text string) reference {
		m := referenceForm.FindStringSubmatch(text)
		if m == nil {
			bad.Addf(fieldpath.Parse(path), "must name an item as KIND/NAME or KIND/NAMESPACE/NAME, not %s", prose.Quote(text))
			return reference{}
		}
		return reference{text, m[1], m[2], m[3]}
	}
	for i, text := range req.GetOnly() {
		q.only = append(q.only, parseReference(legacy.At("only", i, ""), text))
	}
	var steps int64
	for i, text := range req.GetScale() {
		path, m := legacy.At("scale", i, ""), scaleForm.FindStringSubmatch(text)
		if m == nil {
			bad.Addf(fieldpath.Parse(path), "must be KIND/NAME=N or KIND/NAME=N..M, not %s", prose.Quote(text))
			continue
		}
		from, fromErr := strconv.ParseInt(m[2], 10, 32)
		to, toErr := strconv.ParseInt(cmp.Or(m[3], m[2]), 10, 32)
		if fromErr != nil || toErr != nil || to < from {
			bad.Addf(fieldpath.Parse(path), "needs totals from 0 to 2147483647, the smaller first")
			continue
		}
		q.scales, steps = append(q.scales, scale{reference: parseReference(path, m[1]), from: int32(from), to: int32(to), sweeps: m[3] != ""}), steps+to-from+1
	}
	for i, text := range req.GetCondition() {
		if m := conditionForm.FindStringSubmatch(text); m == nil || !slices.Contains([]string{"True", "False", "Unknown"}, m[3]) {
			bad.Addf(fieldpath.Parse(legacy.At("condition", i, "")), "must be CLUSTER:TYPE=STATUS with a status of True, False or Unknown, not %s", prose.Quote(text))
		} else {
			q.conditions = append(q.conditions, fleet.Condition{Cluster: m[1], Type: m[2], Status: m[3]})
		}
	}
	if steps > int64(limits.SweepSteps) {
		return nil, refusal.Limit("max-sweep-steps", int64(limits.SweepSteps), "the sweep covers %d totals", steps)
	}
	return q, bad.Err()
}

// supposes reports whether the questions call for a second plan.
func (q *questions) supposes() bool {
	return len(q.without)+len(q.conditions) > 0 || slices.ContainsFunc(q.scales, func(s scale) bool { return !s.sweeps })
}

// matches takes the kind as kubectl does: in any case, plural, or with its group.
func (r reference) matches(key manifest.Key) bool {
	if r.name != key.Name || r.namespace != "" && r.namespace != key.Namespace {
		return false
	}
	kind, group, _ := strings.Cut(r.kind, ".")
	return (strings.EqualFold(kind, key.Kind) || strings.EqualFold(kind, key.Kind+"s")) && (group == "" || group == key.Group)
}

func (q *questions) shows(item *fleet.Item) bool {
	return len(q.only) == 0 || slices.ContainsFunc(q.only, func(r reference) bool { return r.matches(item.Key().Key) })
}

// resolve puts the questions into the scenario. A name that matches nothing is
// refused, since planning without a mistyped cluster would look like a safe change.
func (q *questions) resolve(s *fleet.Scenario, f *fleet.Fleet, entries, first []entry) error {
	var bad refusal.Fields
	for i, r := range q.only {
		if len(r.among(entries))+len(r.among(first)) == 0 {
			bad.Addf(fieldpath.Parse(legacy.At("only", i, "")), "%s", r.missing(f, entries))
		}
	}
	s.Scale = map[manifest.Key]int32{}
	for i := range q.scales {
		sc, path := &q.scales[i], legacy.At("scale", i, "")
		found := sc.among(entries)
		scalable := slices.DeleteFunc(slices.Clone(found), func(e entry) bool { return !e.Scalable })
		switch {
		case len(found) == 0:
			bad.Addf(fieldpath.Parse(path), "%s", sc.missing(f, entries))
		case len(scalable) == 0:
			bad.Addf(fieldpath.Parse(path), "%s has no replicas that a plan can scale", sc.text)
		case len(scalable) > 1:
			bad.Addf(fieldpath.Parse(path), "%s is both %s and %s; give KIND/NAMESPACE/NAME", sc.text, scalable[0].Key(), scalable[1].Key())
		default:
			if sc.key = scalable[0].Key(); !sc.sweeps {
				s.Scale[sc.key.Key] = sc.from
			}
		}
	}
	var places []string
	if len(q.without) > 0 {
		places = placesOf(f, entries)
	}
	for i, name := range q.without {
		s.Without = append(s.Without, findPlace(&bad, legacy.At("without", i, ""), name, places))
	}
	for i, c := range q.conditions {
		c.Cluster = findPlace(&bad, legacy.At("condition", i, ""), c.Cluster, f.Clusters)
		s.Conditions = append(s.Conditions, c)
	}
	return bad.Err()
}

func (r reference) among(entries []entry) (found []entry) {
	for _, e := range entries {
		if r.matches(e.Key().Key) {
			found = append(found, e)
		}
	}
	return found
}

// missing says why the reference matches no item.
func (r reference) missing(f *fleet.Fleet, entries []entry) string {
	if slices.ContainsFunc(f.Objects.All(), func(o *manifest.Object) bool { return r.matches(o.Key) }) {
		return r.text + " is among the manifests, but no policy selects it, so it is placed nowhere"
	}
	var names []string
	for _, e := range entries {
		names = append(names, e.GetKind()+"/"+e.GetName())
	}
	return "there is no item " + prose.Quote(r.text) + hint(r.kind+"/"+r.name, sets.Of(names))
}

// hint suggests a name, without listing a whole fleet.
func hint(word string, known []string) string {
	if s := legacy.Suggest(word, known); len(known) > 0 && (len(known) <= prose.MaxListItems || strings.HasSuffix(s, "?")) {
		return "; " + s
	}
	return ""
}

// placesOf is every cluster and subset, sorted.
func placesOf(f *fleet.Fleet, entries []entry) []string {
	places := map[string]bool{}
	for _, name := range f.Clusters {
		places[name] = true
	}
	for _, e := range entries {
		for _, t := range slices.Concat(e.GetTargets(), e.Now) {
			places[t.GetName()] = true
		}
	}
	return slices.Sorted(maps.Keys(places))
}

// findPlace lets a bare name stand for the one namespace/name that has it.
func findPlace(bad *refusal.Fields, path, name string, places []string) string {
	if sets.Has(places, name) {
		return name
	}
	switch found := slices.DeleteFunc(slices.Clone(places), func(p string) bool { return !strings.HasSuffix(p, "/"+name) }); len(found) {
	case 1:
		return found[0]
	case 0:
		bad.Addf(fieldpath.Parse(path), "there is no cluster or subset %s%s", prose.Quote(name), hint(name, places))
	default:
		bad.Addf(fieldpath.Parse(path), "%s could be any of %s", prose.Quote(name), prose.List(found))
	}
	return name
}

func (j *job) warnOfIdleConditions(q *questions, entries []entry) {
	if len(q.conditions) == 0 {
		return
	}
	if !slices.ContainsFunc(entries, func(e entry) bool { return e.Key().Group == "cluster.karmada.io" }) {
		j.warn(notes.Newf("NO_REMEDIES", "", "A supposed condition affects only Karmada remedies, and no Remedy is given."))
	}
}
