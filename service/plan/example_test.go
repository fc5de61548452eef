package plan_test

import (
	"context"
	"fmt"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/plan"
)

func ExampleService_Plan() {
	file := &umpirev1.File{Name: "web.yaml", Content: `
apiVersion: apps.kruise.io/v1alpha1
kind: UnitedDeployment
metadata: {name: web}
spec:
  replicas: 6
  topology: {subsets: [{name: east, replicas: 2}, {name: west}]}`}
	reply, err := plan.New().Plan(context.Background(), &umpirev1.PlanRequest{Files: []*umpirev1.File{file}})
	if err != nil {
		panic(err)
	}
	for _, target := range reply.GetItems()[0].GetTargets() {
		fmt.Println(target.GetName(), target.GetReplicas())
	}
	// Output:
	// east 2
	// west 4
}
