package capacity

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestALedgerFindsWhatDoesNotFitTogether(t *testing.T) {
	free := Amounts{Pods: 10, CPU: 4000, "memory": -5}
	var ledger Ledger
	ledger.Take("east", free, "web", Amounts{CPU: 1000}, 3)
	ledger.Take("west", free, "web", Amounts{CPU: 1000}, 4)
	if got := ledger.Overcommitted(); got != nil {
		t.Fatalf("an exact fit is reported: %v", got)
	}
	ledger.Take("east", free, "api", Amounts{CPU: 500}, 3)
	want := []Overcommit{{"east", []string{"web", "api"}, []Shortage{{CPU, 4500, 4000}}}}
	if diff := cmp.Diff(want, ledger.Overcommitted()); diff != "" {
		t.Error(diff)
	}

	branch := ledger.Branch()
	branch.Take("east", free, "db", Amounts{CPU: 1, "memory": math.MaxInt64 / 2}, 5)
	branchWant := []Overcommit{
		{"east", []string{"db"}, []Shortage{{CPU, 4505, 4000}, {"memory", math.MaxInt64, 0}, {Pods, 11, 10}}},
	}
	if diff := cmp.Diff(branchWant, branch.Overcommitted()); diff != "" {
		t.Errorf("the branch: %s", diff)
	}
	if diff := cmp.Diff(want, ledger.Overcommitted()); diff != "" {
		t.Errorf("the branch changed its parent: %s", diff)
	}
}

func TestFormat(t *testing.T) {
	got := []string{Format(CPU, 1500), Format("memory", 3<<30), Format("memory", 21<<29), Format(Pods, 12)}
	if diff := cmp.Diff([]string{"1.5", "3072Mi", "10.5Gi", "12"}, got); diff != "" {
		t.Error(diff)
	}
}
