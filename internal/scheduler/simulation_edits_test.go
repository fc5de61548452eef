package scheduler_test

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

// scenario is all that is random in a run. It is drawn before the run, so that rapid can take edits out of it.
type scenario struct {
	maxMoves    int32
	preempt     bool
	members     []member
	apps, edits []edit
}

// GoString keeps rapid's report short. The trace says the same more clearly.
func (scenario) GoString() string { return "see the trace" }

type member struct {
	cpus                             int64
	region                           string
	delivery, start, report, summary time.Duration
}

// edit has the arguments of every kind of edit. Each kind reads the few that it needs.
type edit struct {
	kind         string
	app, cluster int
	total        int32
	priority     int32
	cpus         int64
	api          karmada.API
	placement    placement
	split        split
	member       member
	// wait is the time until the next edit. With none, the scheduler sees both at once.
	wait time.Duration
}

type placement struct {
	strategy karmada.Strategy
	weights  map[string]int64
	// maxClusters is a spread constraint, or 0.
	maxClusters int
	// At most one of these is set.
	names  []string
	region string
	terms  [][]string
}

// split is an annotation.
type split struct {
	text string
	// isBounded says that it may forbid replicas where there is room. hasSurplus says that it may add to the total.
	isBounded, hasSurplus, isBad bool
}

var splits = []split{
	{text: "{}"},
	{text: "{balanced: {maxMoves: 2}}"},
	{text: "{targets: [{labelSelector: region=eu, tier: 1}]}"},
	{text: "{domainLabel: region, balanced: {survive: {minAvailable: 70%}}}", hasSurplus: true, isBounded: true},
	{text: "{balanced: {survive: {minAvailable: 100%}}}", hasSurplus: true, isBounded: true},
	{text: "{targets: [{min: 1}]}", isBounded: true},
	{text: "{targets: [{clusterNames: [a], max: 2}]}", isBounded: true},
	{text: "{balanced: {maxMoves: 1}, targets: [{max: 50%}]}", isBounded: true},
	{text: "{immovable: true}"},
	{text: "{targets: [{min: -1}]}", isBad: true},
}

var clusterNames = []string{"a", "b", "c", "d", "e"}

// evenly draws each value about as often as the others. rapid.SampledFrom prefers the first few.
func evenly[T any](t *rapid.T, label string, values ...T) T {
	const prime = 2654435761
	return values[rapid.Uint32().Draw(t, label)*prime>>8%uint32(len(values))]
}

func seconds(t *rapid.T, label string, values ...time.Duration) time.Duration {
	return evenly(t, label, values...) * time.Second
}

func (th theme) drawMember(t *rapid.T) member {
	cpus := []int64{20, 4, 6, 8, 12, 30}
	if th.isCrowded {
		cpus = []int64{8, 4, 6, 12}
	}
	return member{
		cpus: evenly(t, "cpus", cpus...), region: evenly(t, "region", "us", "eu"),
		delivery: seconds(t, "delivery", 0, 0, 5, 10), start: seconds(t, "start", 10, 0, 5, 30, 60, 200),
		report: seconds(t, "report", 0, 0, 5, 15, 40), summary: seconds(t, "summary", 0, 10, 25),
	}
}

func drawPlacement(t *rapid.T) placement {
	p := placement{strategy: evenly(t, "strategy", karmada.DynamicWeight, karmada.StaticWeight, karmada.DynamicWeight,
		karmada.StaticWeight, karmada.DynamicWeight, karmada.Aggregated, karmada.Duplicated)}
	if p.strategy == karmada.StaticWeight {
		p.weights = evenly(t, "weights", nil, map[string]int64{"a": 3, "b": 1, "c": 1, "d": 2, "e": 1})
	}
	if p.strategy != karmada.StaticWeight {
		p.maxClusters = evenly(t, "maxClusters", 0, 0, 0, 0, 1, 2)
	}
	names := func() []string {
		return evenly(t, "names", []string{"a"}, []string{"b"}, []string{"a", "b"}, []string{"b", "c"}, []string{"c", "d"})
	}
	switch evenly(t, "affinity", "all", "all", "names", "names", "region", "terms") {
	case "names":
		p.names = names()
	case "region":
		p.region = evenly(t, "region", "us", "eu")
	case "terms":
		p.terms = [][]string{names(), names()}
	}
	return p
}

// theme narrows a scenario, so that edits which matter only together do meet.
type theme struct {
	kinds []string
	// waits is in seconds.
	waits   []time.Duration
	maxApps int
	// isCrowded gives every binding an annotation, and the clusters little room.
	isCrowded bool
}

func themes() []theme {
	all := append([]string{"scale", "scale", "place", "place", "annotate", "add"}, slices.Sorted(maps.Keys(edits))...)
	slow, quick := []time.Duration{90, 0, 5, 15, 40, 150, 400}, []time.Duration{40, 0, 5, 5, 10, 15, 25, 70}
	return []theme{
		{kinds: all, waits: slow, maxApps: 4},
		{kinds: all, waits: quick, maxApps: 3},
		{kinds: []string{"scale", "scale", "place", "annotate", "rebalance", "taint"}, waits: quick, maxApps: 1},
		{kinds: []string{"scale", "place", "fail", "deschedule", "taint", "suspend", "join"}, waits: slow, maxApps: 2},
		{kinds: []string{"crash", "crash", "place", "annotate", "scale", "label", "rebalance"}, waits: slow, maxApps: 2},
		{kinds: []string{"add", "add", "scale", "place", "kill", "fail", "taint"}, waits: slow, maxApps: 4, isCrowded: true},
		{kinds: []string{"add", "add", "scale", "annotate", "rebalance", "join"}, waits: quick, maxApps: 4, isCrowded: true},
		{
			kinds: []string{"add another's", "take over", "place", "annotate", "label", "delete", "delete record", "server"},
			waits: quick, maxApps: 1,
		},
	}
}

func (th theme) editsOf(kinds ...string) *rapid.Generator[edit] {
	return rapid.Custom(func(t *rapid.T) edit {
		e := edit{
			kind: evenly(t, "kind", kinds...), app: evenly(t, "app", 0, 1, 2, 3), cluster: evenly(t, "cluster", 0, 1, 2, 3),
			total: evenly[int32](t, "total", 2, 0, 1, 3, 4, 6, 9, 14), wait: seconds(t, "wait", th.waits...),
		}
		switch e.kind {
		case "add", "add another's", "place", "annotate", "take over":
			th.drawPolicy(t, &e)
		case "join", "delays":
			e.member = th.drawMember(t)
		}
		return e
	})
}

func (th theme) drawPolicy(t *rapid.T, e *edit) {
	e.placement = drawPlacement(t)
	if th.isCrowded {
		e.placement.strategy, e.placement.weights = karmada.DynamicWeight, nil
	}
	if th.isCrowded || evenly(t, "annotated", false, true, true) {
		e.split = evenly(t, "split", splits...)
	}
	e.priority, e.cpus = evenly[int32](t, "priority", 0, 1, 2), evenly[int64](t, "cpus", 1, 1, 2)
	e.api = evenly(t, "api", append(slices.Repeat([]karmada.API{hubmodel.Deployment}, 8),
		hubmodel.Worker, hubmodel.ConfigMap)...)
}

var scenarios = rapid.Custom(func(t *rapid.T) scenario {
	th := evenly(t, "theme", themes()...)
	// A slice from rapid is short on average, so several are joined.
	parts := rapid.SliceOfN(rapid.SliceOfN(th.editsOf(th.kinds...), 0, 8), 3, 3).Draw(t, "edits")
	return scenario{
		maxMoves: evenly[int32](t, "maxMoves", 0, 2, 10), preempt: rapid.Bool().Draw(t, "preempt"),
		members: rapid.SliceOfN(rapid.Custom(th.drawMember), 2, 4).Draw(t, "members"),
		apps:    rapid.SliceOfN(th.editsOf("add"), 1, th.maxApps).Draw(t, "apps"), edits: slices.Concat(parts...),
	}
})

var edits = map[string]func(*simulation, edit){
	"add":           func(s *simulation, e edit) { s.addApp(e) },
	"add another's": (*simulation).addOthers,
	"join":          func(s *simulation, e edit) { s.addMember(e.member) },
	"restart":       func(s *simulation, _ edit) { s.hub.Recheck = true; s.logf("restart") },
	"kill":          func(s *simulation, _ edit) { s.fault = killed },
	"conflict":      func(s *simulation, _ edit) { s.fault = conflicted },
	"server": func(s *simulation, e edit) {
		s.hub.SetServerDown(e.cluster%2 == 1)
		s.logf("server down %t", e.cluster%2 == 1)
	},

	"scale": ofApp(func(a *app, e edit) string {
		if a.API != hubmodel.ConfigMap {
			a.Scale(e.total)
			a.highestTotal = max(a.highestTotal, e.total)
		}
		return fmt.Sprint("to ", a.Replicas)
	}),
	"place": ofPolicy(func(a *app, e edit) string {
		a.placement = e.placement
		a.SetPlacement(e.placement.build())
		return e.placement.String()
	}),
	"annotate": ofPolicy(func(a *app, e edit) string {
		a.split = e.split
		a.Annotate(e.split.text)
		return fmt.Sprintf("%q", e.split.text)
	}),
	"delete policy": ofPolicy(func(a *app, _ edit) string { a.DeletePolicy(); return "" }),
	"rebalance":     ofApp(func(a *app, _ edit) string { a.Rebalance(); return "" }),
	"suspend": ofApp(func(a *app, _ edit) string {
		a.SuspendDispatch(!a.DispatchSuspended)
		return fmt.Sprint(a.DispatchSuspended)
	}),
	"take over":     (*simulation).takeOver,
	"delete record": (*simulation).deleteRecord,

	"delete": ofMember(func(_ *simulation, m *hubmodel.Member, _ edit) string { m.Delete(); return "" }),
	"label": ofMember(func(_ *simulation, m *hubmodel.Member, _ edit) string {
		m.SetLabel("region", map[string]string{"us": "eu", "eu": "us"}[m.Label("region")])
		return m.Label("region")
	}),
	"fail": ofMember(func(_ *simulation, m *hubmodel.Member, _ edit) string {
		m.Failing = !m.Failing
		return fmt.Sprint(m.Failing)
	}),
	"crash": ofMember(func(s *simulation, m *hubmodel.Member, e edit) string {
		m.Failing = m.Failing || e.app%2 == 0
		for _, a := range s.apps {
			if a.API == hubmodel.Deployment {
				m.Crash(a.Binding, e.total)
			}
		}
		return fmt.Sprintf("up to %d pods of each, failing %t", e.total, m.Failing)
	}),
	"delays": ofMember(func(_ *simulation, m *hubmodel.Member, e edit) string { return e.member.setDelays(m) }),
	"taint": ofMember(func(s *simulation, m *hubmodel.Member, _ edit) string {
		m.SetTainted(!m.IsTainted())
		for _, a := range s.apps {
			if m.IsTainted() && a.Ours {
				a.Evict(m.Name)
			}
		}
		return fmt.Sprint(m.IsTainted())
	}),
	"deschedule": ofMember(func(s *simulation, m *hubmodel.Member, _ edit) string {
		var changed []string
		for _, a := range s.apps {
			if a.Ours && a.Deschedule(m.Name) {
				s.seen[descheduled]++
				changed = append(changed, fmt.Sprintf("%s [%s]", a.Key, a))
			}
		}
		return fmt.Sprint(changed)
	}),
}

func ofApp(change func(*app, edit) string) func(*simulation, edit) {
	return func(s *simulation, e edit) {
		a := s.apps[e.app%len(s.apps)]
		if a.Ours {
			s.logf("%s %s %s", e.kind, a.Key, change(a, e))
		}
	}
}

func ofPolicy(change func(*app, edit) string) func(*simulation, edit) {
	return func(s *simulation, e edit) {
		if s.apps[e.app%len(s.apps)].Policy.Found {
			ofApp(change)(s, e)
		}
	}
}

func ofMember(change func(*simulation, *hubmodel.Member, edit) string) func(*simulation, edit) {
	return func(s *simulation, e edit) {
		if len(s.hub.Members) > 0 {
			m := s.hub.Members[e.cluster%len(s.hub.Members)]
			s.logf("%s %s %s", e.kind, m.Name, change(s, m, e))
		}
	}
}

func (s *simulation) addMember(spec member) {
	if s.added == len(clusterNames) {
		return
	}
	m := s.hub.AddMember(clusterNames[s.added], spec.cpus).SetLabel("region", spec.region)
	s.added++
	s.logf("join %s in %s, %d CPUs, %s", m.Name, spec.region, spec.cpus, spec.setDelays(m))
}

func (spec member) setDelays(m *hubmodel.Member) string {
	m.DeliveryDelay, m.StartDelay, m.ReportDelay, m.SummaryDelay = spec.delivery, spec.start, spec.report, spec.summary
	return fmt.Sprintf("delivery %s, start %s, report %s, summary %s",
		spec.delivery, spec.start, spec.report, spec.summary)
}

func (s *simulation) addApp(e edit) *app {
	if e.api == hubmodel.ConfigMap {
		e.total = 0
	}
	a := &app{placement: e.placement, split: e.split, highestTotal: e.total}
	a.Binding = s.hub.Add(fmt.Sprint("app", len(s.apps)), e.api, e.total, e.placement.build()).Annotate(e.split.text)
	a.Priority = e.priority
	if a.Requirements != nil {
		a.Requirements.Request["cpu"] = e.cpus * 1000
	}
	s.apps = append(s.apps, a)
	s.logf("%s %s: %s of %d x %d CPU, priority %d, %s %s",
		e.kind, a.Key, e.api.Kind, e.total, e.cpus, e.priority, e.placement, e.split.text)
	return a
}

// addOthers adds a binding that another scheduler has spread with no regard for room.
func (s *simulation) addOthers(e edit) {
	e.api, e.placement = hubmodel.Deployment, placement{strategy: karmada.StaticWeight}
	members := s.allowed(&app{Binding: &hubmodel.Binding{}})
	if len(members) == 0 {
		return
	}
	replicas := map[string]int32{}
	for i := range int(e.total) {
		replicas[members[(e.cluster+i%2)%len(members)].Name]++
	}
	a := s.addApp(e)
	a.PlaceAsOther(replicas)
	s.logf("  it is on [%s]", a)
}

// takeOver gives us the other scheduler's bindings, half of the time under another placement.
func (s *simulation) takeOver(e edit) {
	for _, a := range s.apps {
		if a.Ours {
			continue
		}
		if e.cluster%2 == 1 {
			a.placement = e.placement
		}
		a.SetPlacement(a.placement.build()).TakeOver()
		a.adopt()
		s.seen[tookOver]++
		s.logf("take over %s, %s", a.Key, a.placement)
	}
}

func (s *simulation) deleteRecord(e edit) {
	ofPolicy(func(a *app, _ edit) string {
		a.DeleteRecord()
		a.adopt()
		s.recordDeletedAt = s.hub.Now
		return ""
	})(s, e)
}

func (p placement) build() hubmodel.Placement {
	built := map[karmada.Strategy]hubmodel.Placement{
		karmada.Duplicated: hubmodel.Duplicated(), karmada.StaticWeight: hubmodel.Static(p.weights),
		karmada.DynamicWeight: hubmodel.Dynamic(), karmada.Aggregated: hubmodel.Aggregated(),
	}[p.strategy]
	if p.maxClusters > 0 {
		built = built.AtMost(p.maxClusters)
	}
	if p.names != nil {
		built = built.On(p.names...)
	}
	if p.region != "" {
		built = built.Where("region", p.region)
	}
	for _, names := range p.terms {
		built = built.Term(names...)
	}
	return built
}

func (p placement) String() string {
	text := []string{"duplicated", "static", "dynamic", "aggregated"}[p.strategy]
	if p.weights != nil {
		text += fmt.Sprint(" ", p.weights)
	}
	if p.maxClusters > 0 {
		text += fmt.Sprintf(" (at most %d clusters)", p.maxClusters)
	}
	switch {
	case p.names != nil:
		return fmt.Sprint(text, " on ", p.names)
	case p.terms != nil:
		return fmt.Sprint(text, " with terms ", p.terms)
	case p.region != "":
		return text + " in " + p.region
	}
	return text
}

// settings returns the annotation that applies. An orphan keeps the last one that was decided for.
func (a *app) settings() split {
	if a.Replicas == 0 {
		return split{}
	}
	record := scheduler.ReadRecord(a.RecordText)
	if a.Policy.Found || record == nil {
		return a.split
	}
	for _, s := range splits {
		if record.Inputs.Split != nil && s.text == *record.Inputs.Split {
			return s
		}
	}
	return split{}
}
