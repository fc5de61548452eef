//go:build e2e

package history_test

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func (r *replica) place(t *testing.T, subject, cluster string) {
	t.Helper()
	_, err := r.decisions.SplitReplicas(t.Context(), &umpirev1.SplitReplicasRequest{
		Subject: subject, Replicas: new(int32(1)), Targets: []*umpirev1.Target{{Name: cluster}},
	})
	testkit.Must(t, err)
}

// awaitPlacements waits for these rows, with no warning.
func (r *replica) awaitPlacements(t *testing.T, want ...string) {
	t.Helper()
	testkit.Eventually(t, fmt.Sprint("the rows are ", want), func() bool {
		page, err := r.history.ListPlacements(t.Context(), &umpirev1.ListPlacementsRequest{})
		var got []string
		for _, row := range page.GetPlacements() {
			got = append(got, row.GetSubject()+" on "+row.GetCluster())
		}
		return err == nil && len(page.GetWarnings()) == 0 && slices.Equal(got, want)
	})
}

func TestTheStateIsRightAfterAnOutage(t *testing.T) {
	db := testkit.StartPostgres(t)
	a, b := serve(t, db), serve(t, db)
	a.place(t, "cart", "east")
	b.place(t, "web", "east")
	a.awaitPlacements(t, "cart on east", "web on east")

	db.Stop(t)
	// Each replica has the newer answer for one subject, so either order of writing them can go wrong.
	a.place(t, "cart", "old")
	b.place(t, "web", "old")
	b.place(t, "cart", "west")
	a.place(t, "web", "north")
	_, err := a.history.ListPlacements(t.Context(), &umpirev1.ListPlacementsRequest{})
	if status.Code(err) != codes.Unavailable {
		t.Errorf("a read during the outage gave %v", err)
	}
	db.Start(t)
	for _, r := range []*replica{a, b} {
		r.awaitPlacements(t, "cart on west", "web on north")
		testkit.Must(t, r.Stop())
	}
	serve(t, db).awaitPlacements(t, "cart on west", "web on north")
}

func TestARowOutlivesItsRecord(t *testing.T) {
	r := serve(t, testkit.StartPostgres(t), "--history-retention=1s")
	r.place(t, "web", "east")
	testkit.Eventually(t, "the record is written and has expired", func() bool {
		return r.counter(t, "written") == 1 && len(r.stored(t)) == 0
	})
	r.awaitPlacements(t, "web on east")
	testkit.Contains(t, testkit.HTTP(t, "GET", r.URL+"/metrics", "").Body, "\numpire_state_written_total 1\n")
}
