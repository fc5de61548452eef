//go:build e2e

package deploy

import (
	"slices"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/testkit"
)

// An object is written as GROUP/RESOURCE[/SUBRESOURCE] [NAMESPACE [NAME]].
var (
	bindings = []string{"work.karmada.io/resourcebindings", "work.karmada.io/clusterresourcebindings"}
	statuses = []string{"work.karmada.io/resourcebindings/status", "work.karmada.io/clusterresourcebindings/status"}
	inputs   = []string{
		"cluster.karmada.io/clusters",
		"policy.karmada.io/propagationpolicies", "policy.karmada.io/clusterpropagationpolicies",
	}
	events     = []string{"/events shop"}
	ownLease   = []string{"coordination.k8s.io/leases karmada-system umpire-scheduler"}
	otherLease = []string{"coordination.k8s.io/leases karmada-system karmada-scheduler"}
	unneeded   = []string{
		"/secrets karmada-system", "/configmaps shop", "apps/deployments shop", "work.karmada.io/works karmada-es-east",
		"cluster.karmada.io/clusters/proxy", "cluster.karmada.io/clusters/status",
		"coordination.k8s.io/leases karmada-cluster umpire-scheduler", "rbac.authorization.k8s.io/clusterroles",
	}

	reading    = actions("list watch", bindings, inputs)
	scheduling = slices.Concat(reading, actions("patch", bindings, statuses), actions("create patch", events),
		actions("get update", ownLease), actions("create", ownLease, otherLease))
)

// actions pairs each verb with each object.
func actions(verbs string, objects ...[]string) (all []string) {
	for _, object := range slices.Concat(objects...) {
		for verb := range strings.FieldsSeq(verbs) {
			all = append(all, verb+" "+object)
		}
	}
	return all
}

func (c *cluster) testRoles(t *testing.T) {
	const inKarmada = "--set=scheduler.rbac.only=true,scheduler.rbac.user=certified"
	r := c.install(t, "named", inKarmada, "--set=scheduler.shadow=true")
	c.requireAllowed(t, "certified", reading)
	r.helm(t, "upgrade", "umpire", chart, inKarmada)
	c.requireAllowed(t, "certified", scheduling)
	var accounts corev1.ServiceAccountList
	testkit.Must(t, c.List(t.Context(), &accounts, client.InNamespace(r.namespace)))
	if len(accounts.Items) > 0 {
		t.Errorf("a named user needs no ServiceAccount, got %v", accounts.Items)
	}

	r = c.install(t, "together", "--set=server.enabled=false,scheduler.enabled=true,scheduler.inCluster=true")
	pod := r.scheduler(t).Spec.Template.Spec
	c.requireAllowed(t, "system:serviceaccount:together:"+pod.ServiceAccountName, scheduling)
	if !*pod.AutomountServiceAccountToken || len(pod.Volumes) > 0 {
		t.Errorf("the Pod should have its own token and no kubeconfig: %v", pod)
	}
}

// requireAllowed asks the API server about every verb on every object. The user may do the wanted actions and no other.
func (c *cluster) requireAllowed(t *testing.T, user string, want []string) {
	t.Helper()
	testkit.Eventually(t, "the API server has read the roles", func() bool {
		return !slices.ContainsFunc(want, func(action string) bool { return !c.allows(t, user, action) })
	})
	all := actions("get list watch create update patch delete deletecollection",
		bindings, statuses, inputs, events, ownLease, otherLease, unneeded)
	for _, action := range sets.Minus(sets.Of(all), sets.Of(want)) {
		if c.allows(t, user, action) {
			t.Errorf("%s may %s", user, action)
		}
	}
}

func (c *cluster) allows(t *testing.T, user, action string) bool {
	t.Helper()
	words := append(strings.Fields(action), "", "")
	resource := append(strings.Split(words[1], "/"), "")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user,
		ResourceAttributes: &authorizationv1.ResourceAttributes{
			Verb: words[0], Group: resource[0], Resource: resource[1], Subresource: resource[2],
			Namespace: words[2], Name: words[3],
		},
	}}
	testkit.Must(t, c.Create(t.Context(), review))
	return review.Status.Allowed
}
