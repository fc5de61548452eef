package hub

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/scheduler"
)

const web = `{
"metadata": {"namespace": "shop", "name": "web", "resourceVersion": "7", "generation": 3,
  "creationTimestamp": "2026-01-01T00:00:00Z", "managedFields": [{"manager": "karmada"}],
  "labels": {"propagationpolicy.karmada.io/permanent-id": "id"},
  "annotations": {"propagationpolicy.karmada.io/namespace": "shop", "propagationpolicy.karmada.io/name": "p",
    "policy.karmada.io/applied-placement": "{}", "umpire/decided": "{\"version\":1}"}},
"spec": {"schedulerName": "umpire", "resource": {"apiVersion": "apps/v1", "kind": "Deployment", "uid": "u"},
  "replicas": 4, "replicaRequirements": {"resourceRequest": {"cpu": "500m"}}, "placement": {},
  "clusters": [{"name": "east", "replicas": 4}], "schedulePriority": {"priority": 9},
  "gracefulEvictionTasks": [{"fromCluster": "west"}], "rescheduleTriggeredAt": "2026-01-03T00:00:00Z"},
"status": {"schedulerObservedGeneration": 2, "schedulerObservingAffinityName": "first",
  "lastScheduledTime": "2026-01-02T00:00:00Z",
  "conditions": [{"type": "Scheduled", "status": "True", "reason": "Success", "message": "Placed.",
    "lastTransitionTime": "2026-01-01T00:00:00Z"}, {"type": "FullyApplied", "status": "True", "future": 1}],
  "aggregatedStatus": [{"clusterName": "east", "applied": true, "status": {"replicas": 4, "readyReplicas": 3}}]}}`

const east = `{
"metadata": {"name": "east", "uid": "1", "labels": {"env": "prod"}}, "spec": {"region": "us"},
"status": {"apiEnablements": [{"groupVersion": "apps/v1", "resources": [{"kind": "Deployment"}]}],
  "resourceSummary": {"allocatable": {"cpu": "4", "pods": "10"}, "allocated": {"cpu": "1"}}}}`

// decode reads an object after a merge patch.
func decode[T any](t rapid.TB, text, patch string) *T {
	t.Helper()
	merged, err := jsonpatch.MergePatch([]byte(text), []byte(patch))
	if err != nil {
		t.Fatal(err)
	}
	object := new(T)
	if err := json.Unmarshal(merged, object); err != nil {
		t.Fatalf("%s: %v", merged, err)
	}
	return object
}

func day(n int) time.Time { return time.Date(2026, 1, n, 0, 0, 0, 0, time.UTC) }

func TestEveryFieldOfABindingIsRead(t *testing.T) {
	b := decode[ResourceBinding](t, web, `{}`)
	want := scheduler.Binding{
		Key: "shop/web", Generation: 3, Created: day(1), Ours: true,
		API: karmada.API{APIVersion: "apps/v1", Kind: "Deployment"}, UID: "u", Replicas: 4, Priority: 9,
		Requirements: &karmada.Requirements{Request: capacity.Amounts{"cpu": 500}},
		Placement:    json.RawMessage(`{}`), Applied: "{}", Clusters: []karmada.TargetCluster{{Name: "east", Replicas: 4}},
		EvictedFrom: []string{"west"}, TriggeredAt: day(3), Record: &scheduler.Record{Version: 1},
		Reports: map[string]scheduler.Report{"east": {Applied: true, Replicas: new(int32(4)), Ready: new(int32(3))}},
		Status: scheduler.Status{
			Reason: scheduler.Success, Message: "Placed.", ObservedGeneration: 2, ScheduledAt: day(2), Term: "first",
		},
	}
	if diff := cmp.Diff(want, b.Value("umpire")); diff != "" {
		t.Error(diff)
	}
	if b.ManagedFields != nil {
		t.Error("it keeps the managed fields")
	}
}

func TestWhoseBindingItIs(t *testing.T) {
	for patch, want := range map[string]string{
		`{}`:                              "umpire",
		`{"spec":{"schedulerName":null}}`: DefaultScheduler,
		`{"spec":{"schedulerName":"x"}}`:  "",
		`{"spec":{"placement":null}}`:     "",
		`{"metadata":{"labels":null}}`:    "umpire",
		`{"metadata":{"deletionTimestamp":"2026-01-01T00:00:00Z"}}`: "",
		`{"spec":{"suspension":{"scheduling":true}}}`:               "",
		`{"spec":{"suspension":{"dispatching":true}}}`:              "umpire",
	} {
		b := decode[Binding](t, web, patch)
		for _, name := range []string{"umpire", DefaultScheduler} {
			if got := b.Value(name).Ours; got != (name == want) {
				t.Errorf("%s: for %s, Ours is %t", patch, name, got)
			}
		}
	}
}

func TestDispatchIsSuspendedOnAllClustersOrOnSome(t *testing.T) {
	for suspension, want := range map[string]bool{
		`{"dispatching":true}`: true, `{"dispatchingOnClusters":{"clusterNames":["east"]}}`: true,
		`{"dispatching":false}`: false, `{"dispatchingOnClusters":{}}`: false,
	} {
		b := decode[Binding](t, web, `{"spec":{"suspension":`+suspension+`}}`)
		if got := b.Value("umpire").DispatchSuspended; got != want {
			t.Errorf("%s: got %t", suspension, got)
		}
	}
}

func TestABindingThatCannotBeUsedIsStillOursAndNamesTheField(t *testing.T) {
	for patch, field := range map[string]string{
		`{"spec":{"replicas":-1}}`:                                               "spec.replicas",
		`{"spec":{"replicas":3000000000}}`:                                       "spec.replicas",
		`{"spec":{"components":[{},{}]}}`:                                        "spec.components",
		`{"spec":{"components":[{"replicas":2}],"replicas":null}}`:               "spec.components",
		`{"spec":{"rescheduleTriggeredAt":"soon"}}`:                              "spec.rescheduleTriggeredAt",
		`{"spec":{"replicaRequirements":{"resourceRequest":{"cpu":"1e99999"}}}}`: "spec.replicaRequirements",
		`{"spec":{"replicaRequirements":{"resourceRequest":{"cpu":"-1"}}}}`:      "spec.replicaRequirements",
		`{"spec":{"clusters":[{"name":"a"},{"name":"b","replicas":-1}]}}`:        "spec.clusters[1].replicas",
		`{"spec":{"clusters":[{"name":"a"},{"name":"a"}]}}`:                      "spec.clusters[1].name",
		`{"spec":{"clusters":[{"name":"a"},7]}}`:                                 "spec.clusters",
		`{"status":{"lastScheduledTime":7}}`:                                     "status.lastScheduledTime",
	} {
		got := decode[Binding](t, web, patch).Value("umpire")
		if !got.Ours || !strings.Contains(got.Unsupported, field) {
			t.Errorf("%s: Ours is %t, and the cause is %q", patch, got.Ours, got.Unsupported)
		}
		if strings.HasPrefix(field, "spec.clusters") && got.Clusters != nil {
			t.Errorf("%s: it keeps a part of the list: %v", patch, got.Clusters)
		}
	}
}

func TestAReportHasOnlyRealCounts(t *testing.T) {
	for _, status := range []string{`7`, `{}`, `{"replicas":-1,"readyReplicas":"3"}`, `{"readyReplicas":1.5}`} {
		patch := `{"status":{"aggregatedStatus":[{"clusterName":"east","status":` + status + `}]}}`
		got := decode[Binding](t, web, patch).Value("umpire")
		if report, has := got.Reports["east"]; !has || report != (scheduler.Report{}) || got.Unsupported != "" {
			t.Errorf("%s: got %+v and %q", status, report, got.Unsupported)
		}
	}
}

func TestNoSpecOrStatusFailsTheDecoding(t *testing.T) {
	names := strings.Fields(`replicas replicaRequirements resourceRequest clusters name placement suspension components
		rescheduleTriggeredAt conditions type aggregatedStatus status lastScheduledTime taints timeAdded resourceModels
		ranges min resourceSummary allocatable apiEnablements cpu`)
	var value func(t *rapid.T, depth int) string
	value = func(t *rapid.T, depth int) string {
		switch rapid.IntRange(0, min(depth, 1)*3).Draw(t, "shape") {
		case 0:
			return rapid.SampledFrom([]string{`null`, `-1`, `2`, `1e99`, `"x"`, `true`, `[]`, `{}`}).Draw(t, "leaf")
		case 1:
			return "[" + value(t, depth-1) + "]"
		}
		return fmt.Sprintf(`{%q:%s}`, rapid.SampledFrom(names).Draw(t, "name"), value(t, depth-1))
	}
	rapid.Check(t, func(t *rapid.T) {
		patch := fmt.Sprintf(`{"spec":%s,"status":%s}`, value(t, 4), value(t, 4))
		b := decode[Binding](t, web, patch)
		if b.Value("umpire").Replicas < 0 || !json.Valid(b.StatusPatch(&scheduler.StatusPatch{}, day(1))) {
			t.Errorf("got %+v", b.value)
		}
		if c := decode[Cluster](t, east, patch); c.Value.Name != "east" {
			t.Errorf("got %+v", c.Value)
		}
	})
}

func TestAPolicyIsFoundByItsNameAndItsID(t *testing.T) {
	const policy = `{"metadata": {"namespace": "shop", "name": "p", "annotations": {"umpire/split": ""},
		"labels": {"propagationpolicy.karmada.io/permanent-id": "id"}}}`
	const wideID = `"labels":{"propagationpolicy.karmada.io/permanent-id":null,
		"clusterpropagationpolicy.karmada.io/permanent-id":"wide"}`
	for name, c := range map[string]struct {
		binding, policy string
		want            scheduler.Policy
	}{
		"an empty annotation": {`{}`, `{}`, scheduler.Policy{ID: "id", Found: true, Split: new("")}},
		"no annotation":       {`{}`, `{"metadata":{"annotations":null}}`, scheduler.Policy{ID: "id", Found: true}},
		"another namespace":   {`{}`, `{"metadata":{"namespace":"other"}}`, scheduler.Policy{ID: "id"}},
		"an orphan":           {`{"metadata":{"labels":null}}`, `{"metadata":{"labels":null}}`, scheduler.Policy{}},
		"a lazy policy": {
			`{}`, `{"spec":{"activationPreference":"Lazy","placement":{}}}`,
			scheduler.Policy{ID: "id", Found: true, Split: new(""), LazyPlacement: []byte("{}")},
		},
		"a name used again": {
			`{}`, `{"metadata":{"labels":{"propagationpolicy.karmada.io/permanent-id":"new"}}}`, scheduler.Policy{ID: "id"},
		},
		"cluster-wide": {
			`{"metadata":{"annotations":{"clusterpropagationpolicy.karmada.io/name":"p"},` + wideID + `}}`,
			`{"metadata":{"namespace":null,` + wideID + `}}`, scheduler.Policy{ID: "wide", Found: true, Split: new("")},
		},
	} {
		p := decode[Policy](t, policy, c.policy)
		if diff := cmp.Diff(c.want, Policies{p.Key(): p}.Of(decode[Binding](t, web, c.binding))); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestAClusterThatCannotBeReadHasNoRoomAndNoAPIs(t *testing.T) {
	if c := decode[Cluster](t, east, `{}`); c.Value.Room()["cpu"] != 3000 || len(c.Value.APIs) != 1 || c.Problem != "" {
		t.Errorf("a good cluster: got %+v", c)
	}
	for _, patch := range []string{`{"spec":{"taints":7}}`, `{"status":{"resourceSummary":{"allocated":{"cpu":"x"}}}}`} {
		if c := decode[Cluster](t, east, patch); c.Value.Free != nil || len(c.Value.APIs) > 0 || c.Problem == "" {
			t.Errorf("%s: got %+v", patch, c)
		}
	}
}

func TestOnlyAClustersRoomLeavesItsFiltersAlike(t *testing.T) {
	for patch, want := range map[string]bool{
		`{"status":{"resourceSummary":null}}`:                       true,
		`{"metadata":{"annotations":{"a":"b"}}}`:                    true,
		`{"status":{"apiEnablements":null}}`:                        false,
		`{"spec":{"taints":[{"key":"k"}]}}`:                         false,
		`{"metadata":{"labels":{"env":"dev"}}}`:                     false,
		`{"metadata":{"uid":"2"}}`:                                  false,
		`{"metadata":{"deletionTimestamp":"2026-01-01T00:00:00Z"}}`: false,
	} {
		if got := decode[Cluster](t, east, `{}`).FiltersLike(decode[Cluster](t, east, patch)); got != want {
			t.Errorf("%s: got %t", patch, got)
		}
	}
}

func TestSpecPatches(t *testing.T) {
	b := decode[Binding](t, web, `{"spec":{"clusters":[{"name":"east","components":[{"name":"c","replicas":1}]}]}}`)
	for want, change := range map[string]scheduler.SpecPatch{
		`{"metadata":{"resourceVersion":"7"},"spec":{"clusters":null}}`: {Clusters: []karmada.TargetCluster{}},
		`{"metadata":{"resourceVersion":"7"},"spec":{"clusters":[
			{"name":"east","components":[{"name":"c","replicas":1}]},{"name":"west"}]}}`: {
			Clusters: []karmada.TargetCluster{{Name: "east"}, {Name: "west"}},
		},
		`{"metadata":{"resourceVersion":"7","annotations":{"policy.karmada.io/applied-placement":"a","umpire/decided":"r"}},
			"spec":{"clusters":[{"name":"east","replicas":2}]}}`: {
			Clusters: []karmada.TargetCluster{{Name: "east", Replicas: 2}}, Applied: "a", Record: "r",
		},
	} {
		if got := b.SpecPatch(&change); !jsonpatch.Equal(got, []byte(want)) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestStatusPatches(t *testing.T) {
	const form = `{"metadata":{"resourceVersion":"7"},"status":{"conditions":[
		{"type":"Scheduled","status":%q,"reason":%q,"message":"m","lastTransitionTime":"2026-01-0%dT00:00:00Z"},
		{"type":"FullyApplied","status":"True","future":1}]%s}}`
	const complete = `,"schedulerObservedGeneration":3,"lastScheduledTime":"2026-01-04T00:00:00Z",
		"schedulerObservingAffinityName":`
	for want, change := range map[string]scheduler.StatusPatch{
		fmt.Sprintf(form, "True", "Success", 1, ""):              {Reason: scheduler.Success, Term: "t"},
		fmt.Sprintf(form, "True", "Success", 1, complete+`"t"`):  {Reason: scheduler.Success, Complete: true, Term: "t"},
		fmt.Sprintf(form, "True", "Success", 1, complete+`null`): {Reason: scheduler.Success, Complete: true},
		fmt.Sprintf(form, "False", "Unschedulable", 5, ""):       {Reason: scheduler.Unschedulable},
	} {
		change.Message, change.ScheduledAt = "m", day(4)
		if got := decode[Binding](t, web, `{}`).StatusPatch(&change, day(5)); !jsonpatch.Equal(got, []byte(want)) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
