package placement_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/internal/servicetest"
	"github.com/umpire/umpire/service/placement"
)

const template = `{"kind":"K","l":[1],"m":{"a":1,"b":2}}`

func parse(t *testing.T, fields string) *umpirev1.MergePlacementRequest {
	t.Helper()
	return servicetest.Parse(t, &umpirev1.MergePlacementRequest{}, fields)
}

func merge(t *testing.T, fields string) *umpirev1.MergePlacementResponse {
	t.Helper()
	reply, err := placement.Merge(t.Context(), parse(t, fields), placement.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

// patched is a request to render the template for east and west.
// Each argument is the stored patches of one controller for east. The controllers are c0, c1 and so on.
func patched(patches ...string) string {
	var overrides []string
	for i, p := range patches {
		overrides = append(overrides, fmt.Sprintf("{controller: c%d, clusters: [{cluster: east, patches: [%s]}]}", i, p))
	}
	return fmt.Sprintf("render: true, setPlacements: [{controller: s, clusters: [east, west]}], "+
		"spec: {templateJson: '%s', overrides: [%s]}", template, strings.Join(overrides, ", "))
}

func TestPlacementsAreMergedByController(t *testing.T) {
	const stored = `explain: true, spec: {follows: [{name: leader}], placements: [
 {controller: a, placement: [{cluster: east}, {cluster: west}]}, {controller: b, placement: [{cluster: west}]}]}, `
	for _, c := range []struct{ update, want, notes string }{
		{
			"setPlacements: [{controller: a, clusters: [west, east, west]}]",
			"[a b] changed=false added=[] removed=[]", "PLACED east; PLACED west",
		},
		{
			"setPlacements: [{controller: a}, {controller: c, clusters: [north]}]",
			"[b c] changed=true added=[north] removed=[east]", "PLACED north; PLACED west; REMOVED east",
		},
		{
			"knownClusters: {names: [west]}",
			"[a b] changed=false added=[] removed=[]", "PLACED west; UNKNOWN_CLUSTER east",
		},
		{
			"follow: {controller: a, leaders: [{name: leader, clusters: [north]}, {name: other, clusters: [south]}]}",
			"[a b] changed=true added=[north] removed=[east]", "PLACED north; PLACED west; REMOVED east",
		},
		{
			"follow: {controller: f}, setOverrides: [{controller: a, clusters: [{cluster: north}]}]",
			"[a b] changed=true added=[] removed=[]",
			"PLACED east; PLACED west; LEADER_MISSING leader; OVERRIDE_NOT_PLACED north",
		},
	} {
		reply := merge(t, stored+c.update)
		var controllers []string
		for _, p := range reply.GetPlacements() {
			controllers = append(controllers, p.GetController())
		}
		got := fmt.Sprintf("%v changed=%t added=%v removed=%v",
			controllers, reply.GetChanged(), reply.GetAdded(), reply.GetRemoved())
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.update, got, c.want)
		}
		if got := servicetest.Notes(append(reply.GetExplanation(), reply.GetWarnings()...)...); got != c.notes {
			t.Errorf("%s: got %s, want %s", c.update, got, c.notes)
		}
	}
}

func TestAPatchChangesOrFailsOnlyItsCluster(t *testing.T) {
	const (
		failed    = "PATCH_FAILED east"
		malformed = failed + " spec.overrides[0].clusters[0].patches[0]"
	)
	for _, c := range []struct{ patches, object, notes string }{
		{"{path: /m/a, value: 5}", `{"kind":"K","l":[1],"m":{"a":5,"b":2}}`, ""},
		{"{path: /m/c, value: 5}", `{"kind":"K","l":[1],"m":{"a":1,"b":2,"c":5}}`, "REPLACE_ADDS_KEY east"},
		{"{op: add, path: /m, value: {x/y: 1}}", `{"kind":"K","l":[1],"m":{"x/y":1}}`, "ADD_ERASES_KEYS east /m/x~1y"},
		{"{op: move, from: /m/a, path: /l/0}, {op: remove, path: /m}", `{"kind":"K","l":[1,1]}`, ""},
		{"{op: test, path: /m/a, valueJson: '1.0'}", template, ""},
		{"{op: test, path: /m/a, value: 2}", "", failed},
		{"{path: /kind, value: K}", "", failed},
		{"{op: add, path: /metadata, value: {name: other}}", "", failed},
		{"{path: '', value: 1}", "", failed},
		{"{op: copy, path: /x}", "", malformed + ".from"},
		{"{op: ad, path: /x}", "", malformed + ".op add"},
	} {
		reply := merge(t, patched(c.patches))
		east, west := reply.GetRendered()[0], reply.GetRendered()[1]
		if east.GetObjectJson() != c.object || west.GetObjectJson() != template {
			t.Errorf("%s: got %v", c.patches, reply.GetRendered())
		}
		if got := servicetest.Notes(reply.GetWarnings()...) + servicetest.Notes(east.GetError()); got != c.notes {
			t.Errorf("%s: got %s, want %s", c.patches, got, c.notes)
		}
	}
}

func TestControllerOrderSaysWhosePatchesApplyFirst(t *testing.T) {
	request := patched("{op: add, path: /l/-, value: 10}", "{op: add, path: /l/-, value: 11}",
		"{op: add, path: /l/-, value: 12}", "{op: add, path: /l/-, value: 13}")
	got := merge(t, "controllerOrder: [c3, c1, c3], "+request).GetRendered()[0].GetObjectJson()
	if !strings.Contains(got, "[1,13,11,10,12]") {
		t.Errorf("got %s", got)
	}
}

func TestConflicts(t *testing.T) {
	const (
		setKey = "{path: /m/a, value: 5}"
		setMap = "{path: /m, value: {a: 6}}"
		insert = "{op: add, path: /l/0, value: 7}"
	)
	for _, c := range []struct {
		patches []string
		want    string
	}{
		{[]string{setKey, setKey + ", " + setKey, setKey}, "/m/a [c0 c1 c2]"},
		{[]string{setKey, setMap}, "/m/a [c0 c1]"},
		{[]string{setMap, setKey}, "/m/a [c0 c1]"},
		{[]string{setKey, "{op: move, from: /m/a, path: /x}"}, "/m/a [c0 c1]"},
		{[]string{"{op: add, path: /m/0, value: 1}", "{op: add, path: /m/0, value: 2}"}, "/m/0 [c0 c1]"},
		{[]string{setMap, "{path: /m/b, value: 5}"}, ""},
		{[]string{setKey + ", " + setKey, "{op: test, path: /m/a, value: 5}"}, ""},
		{[]string{insert, insert}, ""},
	} {
		var found []string
		for _, conflict := range merge(t, patched(c.patches...)).GetConflicts() {
			found = append(found, fmt.Sprintf("%s %v", conflict.GetPath(), conflict.GetControllers()))
		}
		if got := strings.Join(found, "; "); got != c.want {
			t.Errorf("%v: got %s, want %s", c.patches, got, c.want)
		}
	}
}

func TestALabelThatIsNotTextIsLeftOut(t *testing.T) {
	reply := merge(t, "spec: {template: {metadata: {labels: {app: web, port: 80}}}}")
	if labels := reply.GetTemplateMetadata().GetLabels(); len(labels) != 1 || labels["app"] != "web" {
		t.Errorf("got %v", labels)
	}
	const want = `METADATA_NOT_TEXT metadata.labels spec.template.metadata.labels["port"]`
	if got := servicetest.Notes(reply.GetWarnings()...); got != want {
		t.Errorf("got %s", got)
	}
}

func TestLimits(t *testing.T) {
	const double = "{op: copy, from: /l, path: /l/-}"
	for _, c := range []struct {
		request string
		limits  placement.Limits
		want    string
	}{
		{patched(), placement.Limits{Depth: 1}, "max-depth"},
		{patched("{op: remove, path: /a/b/c}"), placement.Limits{Depth: 2}, "max-depth"},
		{patched(double), placement.Limits{Depth: 2}, "max-depth"},
		{patched(), placement.Limits{RenderBytes: 2*len(template) - 1}, "max-render-bytes"},
		// What a copy writes counts, even if a later patch removes it.
		{
			patched(strings.Repeat(double+", ", 10) + "{op: remove, path: /l}"),
			placement.Limits{RenderBytes: 1000}, "max-render-bytes",
		},
	} {
		_, err := placement.Merge(t.Context(), parse(t, c.request), c.limits)
		if got := refusal.From(err).Metadata["limit"]; got != c.want {
			t.Errorf("%s with %+v: got %v", c.request, c.limits, err)
		}
	}
}

func TestBadFields(t *testing.T) {
	_, err := placement.Merge(t.Context(), parse(t, `render: true,
 spec: {placements: [{controller: a, placement: [{}]}]}, setPlacements: [{clusters: [""]}], follow: {},
 setOverrides: [{controller: a, clusters: [{cluster: e, patches: [
  {op: ad}, {path: a}, {path: /a}, {path: /a, value: 1, valueJson: "1"}, {path: /a, valueJson: "{"}]}]}]`),
		placement.Limits{})
	const (
		patches = " setOverrides[0].clusters[0].patches"
		want    = "MISSING_FIELD spec.template; MISSING_FIELD spec.placements[0].placement[0].cluster; " +
			"MISSING_FIELD setPlacements[0].controller; INVALID_FIELD setPlacements[0].clusters[0]; " +
			"UNKNOWN_VALUE" + patches + "[0].op add; INVALID_FIELD" + patches + "[1].path; " +
			"MISSING_FIELD" + patches + "[2].value; INVALID_FIELD" + patches + "[3].valueJson; " +
			"INVALID_FIELD" + patches + "[4].valueJson; MISSING_FIELD follow.controller"
	)
	if got := servicetest.BadFields(err); got != want {
		t.Errorf("got %s", got)
	}
}
