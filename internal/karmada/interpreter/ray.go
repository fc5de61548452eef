package interpreter

import (
	"math"
	"strconv"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/jsontree"
)

type rayGroup struct {
	Replicas int32 `json:"replicas"`
	Template *struct {
		Spec podSpec `json:"spec"`
	} `json:"template"`
}

// readRayService counts the head and the workers.
// One replica is the head, with the largest CPU and memory of any group.
func readRayService(r *reader) *Workload {
	var config struct {
		Head    rayGroup   `json:"headGroupSpec"`
		Workers []rayGroup `json:"workerGroupSpecs"`
	}
	r.decode(&config, "spec.rayClusterConfig")
	if config.Head.Template == nil {
		return &Workload{}
	}
	pod := config.Head.Template.Spec.summary()
	count := 1.0
	for _, group := range config.Workers {
		count += float64(group.Replicas)
		if group.Template == nil {
			continue
		}
		worker := group.Template.Spec.summary()
		for _, name := range []string{capacity.CPU, memory} {
			pod.Request[name] = max(pod.Request[name], worker.Request[name])
			// Karmada ignores the workers' needs if the head has none.
			if pod.HasRequirements {
				pod.Estimate[name] = max(pod.Estimate[name], worker.Estimate[name])
			}
		}
	}
	return &Workload{Count: r.total("spec.rayClusterConfig", count), Pod: pod}
}

// writeRayService gives one replica to the head, and the others to the worker groups in proportion.
// The last group takes what is left. Rounding can make that negative, as it does in Karmada.
func writeRayService(draft *jsontree.Draft, replicas int32) {
	list := jsontree.Pointer{"spec", "rayClusterConfig", "workerGroupSpecs"}
	var sizes []float64
	var total float64
	for _, group := range draft.Root.Get(list...).All() {
		size, _ := number(group.Get("replicas"))
		sizes = append(sizes, size)
		total += size
	}
	workers := int64(max(0, replicas-1))
	groups := int64(len(sizes))
	left := workers
	for i, size := range sizes {
		var share int64
		switch {
		case i == len(sizes)-1:
			share = left
		case total == 0:
			share = (workers + groups - 1 - int64(i)) / groups
		default:
			// The conversion rounds the product, so that no processor fuses it with the sum.
			share = int64(math.Floor(float64(float64(workers)*(size/total)) + 0.5))
		}
		left -= share
		_ = draft.Add(append(list, strconv.Itoa(i), "replicas"), jsontree.Int(share)) // it fails only for a null group
	}
}

func rayPods(cluster string) []referrer {
	return refer(podAt(cluster+".headGroupSpec.template.spec"), podAt(cluster+".workerGroupSpecs.*.template.spec"))
}
