package hubmodel

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

const (
	cpu = "cpu"
	// maxPods is high enough that only CPUs run out.
	maxPods = 1000
)

// Member is a member cluster.
type Member struct {
	Name string
	// CPUs is its allocatable.
	CPUs int64
	// DeliveryDelay is from a binding's change to the pods' creation, and StartDelay from there to ready.
	DeliveryDelay, StartDelay time.Duration
	// ReportDelay and SummaryDelay are how far the bindings' reports and the cluster's summary lag the pods.
	ReportDelay, SummaryDelay time.Duration
	// Failing says that no pod becomes ready. Those that are ready stay so.
	Failing bool
	// Deleting is set by Delete.
	Deleting bool

	hub    *Hub
	labels map[string]string
	taints []corev1.Taint
	// works is by binding.
	works map[string]*work
	// free is the summary's free CPU, in thousandths.
	free delayed[int64]
}

// AddMember adds an empty cluster whose pods are ready in 10 s, and whose summary lags by 10 s.
func (h *Hub) AddMember(name string, cpus int64) *Member {
	m := &Member{
		Name: name, CPUs: cpus, StartDelay: 2 * Tick, SummaryDelay: 2 * Tick,
		hub: h, labels: map[string]string{}, works: map[string]*work{}, free: delayed[int64]{value: cpus * 1000},
	}
	h.Members, h.Recheck = append(h.Members, m), true
	return m
}

// SetLabel sets one of the cluster's labels.
func (m *Member) SetLabel(key, value string) *Member {
	m.labels[key] = value
	m.hub.Recheck = true
	return m
}

// Label returns one of the cluster's labels.
func (m *Member) Label(key string) string { return m.labels[key] }

// SetTainted adds or removes a NoExecute taint. It evicts nothing: see Binding.Evict.
func (m *Member) SetTainted(tainted bool) {
	m.taints = nil
	if tainted {
		m.taints = []corev1.Taint{{Key: "drain", Effect: corev1.TaintEffectNoExecute}}
	}
	m.hub.Recheck = true
}

// IsTainted reports whether it has a taint.
func (m *Member) IsTainted() bool { return len(m.taints) > 0 }

// Delete begins the cluster's deletion. Its Works go at once.
func (m *Member) Delete() {
	m.Deleting, m.hub.Recheck = true, true
	for _, b := range m.hub.Bindings {
		m.syncWork(b)
	}
}

// Crash restarts up to n ready pods of a binding. The hub learns of it at once: no scheduler can allow for a crash
// that is not reported yet.
func (m *Member) Crash(b *Binding, n int32) {
	w := m.works[b.Key]
	if w == nil {
		return
	}
	for i := range w.pods {
		if w.pods[i].isReady && n > 0 {
			w.pods[i] = pod{startedAt: m.hub.Now, hasCrashed: true}
			n--
		}
	}
	w.report = delayed[workStatus]{value: w.status()}
	b.Reports[m.Name], m.hub.isChanged = w.report.value.as(b.API), true
}

// Crashed counts the pods of a binding that have crashed there, and are not ready again.
func (m *Member) Crashed(b *Binding) int32 {
	w := m.works[b.Key]
	if w == nil {
		return 0
	}
	return w.count(func(p pod) bool { return p.hasCrashed && !p.isReady })
}

// Pods counts the pods of a binding that exist there, or whose Work is on its way.
func (m *Member) Pods(b *Binding) int32 {
	w := m.works[b.Key]
	if w == nil {
		return 0
	}
	return w.spec.latest().replicas
}

// Holds counts the replicas of a binding that take room there, or will when its Work has arrived.
func (m *Member) Holds(b *Binding) int32 {
	w := m.works[b.Key]
	if w == nil {
		return 0
	}
	return max(b.Counts()[m.Name], int32(len(w.pods)))
}

// Room is the CPU, in thousandths, that no binding holds. It is negative if the cluster is overcommitted.
func (m *Member) Room() int64 {
	room := m.CPUs * 1000
	for _, b := range m.hub.Bindings {
		room -= int64(m.Holds(b)) * b.CPU()
	}
	return room
}

// CPU is what one replica requests, in thousandths.
func (b *Binding) CPU() int64 {
	if b.Requirements == nil {
		return 0
	}
	return b.Requirements.Request[cpu]
}

func (m *Member) view() *karmada.Cluster {
	c := karmada.NewCluster(m.Name, maps.Clone(m.labels), karmada.ClusterSpec{Taints: slices.Clone(m.taints)},
		karmada.ClusterStatus{})
	c.Deleting = m.Deleting
	c.APIs = map[karmada.API]bool{Deployment: true, Worker: true, ConfigMap: true}
	c.Allocatable = capacity.Amounts{cpu: m.CPUs * 1000, capacity.Pods: maxPods}
	c.Free = capacity.Amounts{cpu: m.free.value, capacity.Pods: maxPods}
	return c
}

// syncWork does what the binding controller does.
func (m *Member) syncWork(b *Binding) {
	_, isEvicted := b.evictions[m.Name]
	isListed := b.Lists(m.Name)
	if m.Deleting || !isListed && !isEvicted {
		delete(m.works, b.Key)
		delete(b.Reports, m.Name)
		return
	}
	if m.works[b.Key] == nil {
		m.works[b.Key] = &work{}
	}
	if isListed && !b.DispatchSuspended {
		m.works[b.Key].spec.send(workSpec{true, b.Counts()[m.Name]}, m.hub.Now.Add(m.DeliveryDelay))
	}
}

func (m *Member) advance() {
	now := m.hub.Now
	// A summary counts the pods that wait for a node too.
	free, unused := m.CPUs*1000, m.CPUs*1000
	m.eachWork(func(b *Binding, w *work) {
		w.scale(now)
		free -= int64(len(w.pods)) * b.CPU()
		unused -= int64(w.count(func(p pod) bool { return !p.startedAt.IsZero() })) * b.CPU()
	})
	m.eachWork(func(b *Binding, w *work) {
		for i := range w.pods {
			p := &w.pods[i]
			if p.startedAt.IsZero() && unused >= b.CPU() {
				p.startedAt = now
				unused -= b.CPU()
			}
			p.isReady = p.isReady || !p.startedAt.IsZero() && !m.Failing && now.Sub(p.startedAt) >= m.StartDelay
		}
		w.report.send(w.status(), now.Add(m.ReportDelay))
		if w.report.receive(now) {
			b.Reports[m.Name] = w.report.value.as(b.API)
			m.hub.isChanged = true
		}
	})
	m.free.send(free, now.Add(m.SummaryDelay))
	if m.free.receive(now) {
		m.hub.isChanged = true
	}
}

func (m *Member) eachWork(visit func(*Binding, *work)) {
	for _, b := range m.hub.Bindings {
		if m.works[b.Key] != nil {
			visit(b, m.works[b.Key])
		}
	}
}

// work is one resource on one member.
type work struct {
	spec   delayed[workSpec]
	pods   []pod
	report delayed[workStatus]
}

type workSpec struct {
	exists   bool
	replicas int32
}

type pod struct {
	// startedAt is zero while it waits for room.
	startedAt           time.Time
	isReady, hasCrashed bool
}

func (w *work) scale(now time.Time) {
	w.spec.receive(now)
	replicas := int(w.spec.value.replicas)
	// As in a ReplicaSet, the pods that are not ready are stopped first.
	notReady := slices.DeleteFunc(slices.Clone(w.pods), func(p pod) bool { return p.isReady })
	w.pods = append(slices.DeleteFunc(w.pods, func(p pod) bool { return !p.isReady }), notReady...)
	w.pods = append(w.pods, make([]pod, max(0, replicas-len(w.pods)))...)[:replicas]
}

func (w *work) count(matches func(pod) bool) (n int32) {
	for _, p := range w.pods {
		if matches(p) {
			n++
		}
	}
	return n
}

func (w *work) ready() int32 { return w.count(func(p pod) bool { return p.isReady }) }

func (w *work) status() workStatus {
	return workStatus{w.spec.value.exists, int32(len(w.pods)), w.ready()}
}

func (w *work) staying() int32 {
	n := w.ready()
	for _, change := range w.spec.queue {
		n = min(n, change.value.replicas)
	}
	return n
}

type workStatus struct {
	isApplied       bool
	replicas, ready int32
}

func (s workStatus) isHealthy() bool { return s.isApplied && s.ready == s.replicas }

// as returns the report of a kind. A Deployment leaves out a count of 0.
func (s workStatus) as(api karmada.API) scheduler.Report {
	report := scheduler.Report{Applied: s.isApplied}
	if api == Deployment && s.replicas > 0 {
		report.Replicas = &s.replicas
	}
	if api == Deployment && s.ready > 0 {
		report.Ready = &s.ready
	}
	return report
}
