package planner

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/sets"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// whatIfOptions is the request's questions, parsed.
type whatIfOptions struct {
	only       []reference
	without    []string
	scales     []scale
	conditions []fleet.Condition
	surviveBy  string
	explain    bool
}

// scale gives a workload one total, or a range of totals to sweep.
type scale struct {
	reference
	from, to int32
	isRange  bool
	// key is set by resolve.
	key fleet.ItemKey
}

var (
	scalePattern     = regexp.MustCompile(`^(.+)=(\d+)(?:\.\.(\d+))?$`)
	conditionPattern = regexp.MustCompile(`^([^:]+):(.+)=(True|False|Unknown)$`)
)

func parseWhatIf(req *umpirev1.PlanRequest, maxSweepSteps int) (*whatIfOptions, error) {
	w := &whatIfOptions{without: req.GetWithout(), surviveBy: req.GetSurviveBy(), explain: req.GetExplain()}
	var bad refusal.Fields
	if len(req.GetFiles())+len(req.GetLive()) == 0 {
		bad.Missing(fieldpath.New("files"), ": give at least one file")
	}
	for i, text := range req.GetOnly() {
		w.only = append(w.only, parseReference(&bad, fieldpath.New("only").Index(i), text))
	}
	var steps int64
	for i, text := range req.GetScale() {
		if sc, ok := parseScale(&bad, fieldpath.New("scale").Index(i), text); ok {
			w.scales = append(w.scales, sc)
			steps += int64(sc.to-sc.from) + 1
		}
	}
	for i, text := range req.GetCondition() {
		match := conditionPattern.FindStringSubmatch(text)
		if match == nil {
			bad.Addf(fieldpath.New("condition").Index(i),
				"must be CLUSTER:TYPE=STATUS with a status of True, False or Unknown, not %s", prose.Quote(text))
			continue
		}
		w.conditions = append(w.conditions, fleet.Condition{Cluster: match[1], Type: match[2], Status: match[3]})
	}
	if steps > int64(maxSweepSteps) {
		return nil, refusal.Limit("max-sweep-steps", int64(maxSweepSteps), "the sweep covers %d totals", steps)
	}
	return w, bad.Err()
}

func parseScale(bad *refusal.Fields, path fieldpath.Path, text string) (scale, bool) {
	match := scalePattern.FindStringSubmatch(text)
	if match == nil {
		bad.Addf(path, "must be KIND/NAME=N or KIND/NAME=N..M, not %s", prose.Quote(text))
		return scale{}, false
	}
	from, fromErr := strconv.ParseInt(match[2], 10, 32)
	to, toErr := strconv.ParseInt(cmp.Or(match[3], match[2]), 10, 32)
	if fromErr != nil || toErr != nil || to < from {
		bad.Addf(path, "needs totals from 0 to 2147483647, with the smaller one first")
		return scale{}, false
	}
	workload := parseReference(bad, path, match[1])
	return scale{reference: workload, from: int32(from), to: int32(to), isRange: match[3] != ""}, true
}

// needsSecondPass reports whether the options change anything, so that there are two plans to compare.
func (w *whatIfOptions) needsSecondPass() bool {
	return len(w.without)+len(w.conditions) > 0 || slices.ContainsFunc(w.scales, func(s scale) bool { return !s.isRange })
}

// names reports whether the request's only names an object.
func (w *whatIfOptions) names(key manifest.Key) bool {
	return slices.ContainsFunc(w.only, func(r reference) bool { return r.matches(key) })
}

// shows reports whether the request asks to see an entry.
func (w *whatIfOptions) shows(e entry) bool { return len(w.only) == 0 || w.names(e.Key().Key) }

// narrow returns, in a new slice, the entries that the request asks to see.
func (w *whatIfOptions) narrow(entries []entry) []entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !w.shows(e) })
}

// resolve finds what the options name, and makes their scenario. It refuses a name that matches
// nothing, because a plan without a mistyped cluster would look like a safe change.
// The plain pass is the manifests after the change, and the first is those before it.
func (w *whatIfOptions) resolve(clusters []string, plain, first *pass) (fleet.Scenario, error) {
	var bad refusal.Fields
	objects, entries := plain.fleet.Objects, plain.entries
	s := fleet.Scenario{Scale: map[manifest.Key]int32{}}
	for _, r := range w.only {
		hasItem := len(r.find(entries))+len(r.find(first.entries)) > 0
		if !hasItem && (!w.explain || !r.isIn(objects)) {
			bad.Add(r.notFound(objects, entries))
		}
	}
	for i := range w.scales {
		sc := &w.scales[i]
		sc.key = sc.findScalable(&bad, objects, entries)
		if !sc.isRange {
			s.Scale[sc.key.Key] = sc.from
		}
	}
	if len(w.without) > 0 {
		targets := targetNames(clusters, entries)
		for i, name := range w.without {
			path := fieldpath.New("without").Index(i)
			s.Without = append(s.Without, findTargets(&bad, path, name, plain.fleet, targets)...)
		}
		s.Without = sets.Of(s.Without)
	}
	if w.surviveBy != "" {
		checkGroupKey(&bad, fieldpath.New("surviveBy"), w.surviveBy, plain.fleet.Clusters)
	}
	for i, condition := range w.conditions {
		condition.Cluster = findTarget(&bad, fieldpath.New("condition").Index(i), condition.Cluster, clusters)
		s.Conditions = append(s.Conditions, condition)
	}
	return s, bad.Err()
}
