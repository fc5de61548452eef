package scheduler

import "strings"

// besideWorkloads returns the clusters that a resource without replicas would leave, but on which a workload of its
// policy still has replicas. Those may need it, as pods need their Service and ConfigMap.
func (j *job) besideWorkloads(goal counts) counts {
	kept := counts{}
	for name := range j.current {
		if _, stays := goal[name]; stays {
			continue
		}
		namespaces := j.pass.workloadNamespaces(j.Policy.ID, name)
		if namespaces[j.namespace()] || j.namespace() == "" && len(namespaces) > 0 {
			kept[name] = 0
		}
	}
	return kept
}

type policyOnCluster struct{ policy, cluster string }

// workloadNamespaces returns the namespaces whose workloads have replicas on a cluster under a policy.
func (p *pass) workloadNamespaces(policy, cluster string) map[string]bool {
	if p.namespaces == nil {
		p.namespaces = map[policyOnCluster]map[string]bool{}
		for _, b := range p.Bindings {
			p.noteNamespace(b)
		}
	}
	return p.namespaces[policyOnCluster{policy, cluster}]
}

func (p *pass) noteNamespace(b *Binding) {
	if b.Policy.ID == "" || b.Replicas == 0 {
		return
	}
	for _, target := range b.Clusters {
		key := policyOnCluster{b.Policy.ID, target.Name}
		if p.namespaces[key] == nil {
			p.namespaces[key] = map[string]bool{}
		}
		p.namespaces[key][b.namespace()] = true
	}
}

func (b *Binding) namespace() string {
	namespace, _, hasOne := strings.Cut(b.Key, "/")
	if !hasOne {
		return ""
	}
	return namespace
}
