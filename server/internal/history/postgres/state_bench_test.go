package postgres_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/state"
	"github.com/umpire/umpire/server/internal/history/state/statetest"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// benchSplit puts a subject on the cluster "common" and on two of a hundred others.
func benchSplit(subject, step int, replicas int32) *state.Call {
	return statetest.Split(fmt.Sprintf("team-%03d/app-%d", subject/1000, subject), ago(step), replicas,
		"common", fmt.Sprint("member-", subject%50), fmt.Sprint("member-", 50+subject/7%50))
}

// benchSchedule puts each workload on five of a hundred clusters. The first few workloads get the given replicas.
func benchSchedule(subject string, step, workloads, few int, replicas int32) *state.Call {
	reply := &umpirev1.ScheduleFleetResponse{}
	for i := range workloads {
		w := &umpirev1.ScheduledWorkload{Name: fmt.Sprint("workload-", i), Unplaced: int32(i % 10 / 9)}
		for j := range 5 {
			w.Targets = append(w.Targets, &umpirev1.Assignment{Name: fmt.Sprint("member-", (i+j)%100), Replicas: 1})
			if i < few {
				w.Targets[j].Replicas = replicas
			}
		}
		reply.Workloads = append(reply.Workloads, w)
	}
	for i := range 100 {
		amounts := map[string]string{"cpu": "1500m", "memory": "3Gi"}
		reply.Clusters = append(reply.Clusters,
			&umpirev1.ScheduledCluster{Name: fmt.Sprint("member-", i), Used: amounts, Free: amounts})
	}
	return statetest.Call(decision.Schedule, subject, ago(step), reply)
}

// BenchmarkStateRead has 100,000 splits, a schedule of 2,000 workloads, and 100 placements on the cluster "rare".
// The last two sort last. It reads them before and after PostgreSQL has statistics.
func BenchmarkStateRead(b *testing.B) {
	d := database(testkit.StartPostgres(b).URL)
	s := d.openState(b, time.Hour).State
	calls := []*state.Call{benchSchedule("z/fleet", 0, 2000, 0, 0)}
	for i := range 100_000 {
		calls = append(calls, benchSplit(i, i, 2))
	}
	for i := range 100 {
		reply := &umpirev1.MergePlacementResponse{Clusters: []string{"rare"}}
		calls = append(calls, statetest.Call(decision.Placement, fmt.Sprint("z/app-", i), ago(i), reply))
	}
	placements(b, s)
	d.run(b, `ALTER TABLE umpire_state_answers SET (autovacuum_enabled = off);
		ALTER TABLE umpire_state_places SET (autovacuum_enabled = off)`)
	statetest.Put(b, s, calls...)
	b.Run("no-statistics", func(b *testing.B) { benchmarkReads(b, s) })
	d.run(b, "VACUUM ANALYZE")
	b.Run("analyzed", func(b *testing.B) { benchmarkReads(b, s) })
}

// BenchmarkStateReadInTrouble has 100,000 subjects, each with a warning and a later refusal, and no statistics.
func BenchmarkStateReadInTrouble(b *testing.B) {
	const subjects = 100_000
	d := database(testkit.StartPostgres(b).URL)
	s := d.openState(b, time.Hour).State
	reply := &umpirev1.SplitReplicasResponse{Warnings: []*umpirev1.Note{{Code: "CANNOT_SURVIVE"}}}
	var calls []*state.Call
	for i := range subjects {
		subject := fmt.Sprint("app-", i)
		calls = append(calls,
			statetest.Call(decision.Split, subject, ago(2*i), reply), statetest.Refusal(decision.Split, subject, ago(2*i+1)))
	}
	placements(b, s)
	d.run(b, `ALTER TABLE umpire_state_answers SET (autovacuum_enabled = off)`)
	statetest.Put(b, s, calls...)
	for b.Loop() {
		refused, err := s.Refused(b.Context())
		testkit.Must(b, err)
		warnings, err := s.Warnings(b.Context())
		testkit.Must(b, err)
		storetest.Same(b, []int64{subjects, subjects}, []int64{refused.Subjects, warnings[0].GetSubjects()})
	}
}

// benchmarkReads asks for the gaps before each read, as a call does.
func benchmarkReads(b *testing.B, s state.Store) {
	read := func(name string, want int, count func() (int, error)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := s.Gaps(b.Context())
				testkit.Must(b, err)
				got, err := count()
				testkit.Must(b, err)
				storetest.Same(b, want, got)
			}
		})
	}
	for _, page := range []struct {
		name   string
		filter state.Filter
		rows   int
	}{
		{"all", state.Filter{}, 51},
		{"cluster/common", state.Filter{Cluster: "common"}, 51},
		{"cluster/rare", state.Filter{Cluster: "rare"}, 51},
		{"subject", state.Filter{Subject: "team-099/app-99999"}, 3},
		{"subject/workload", state.Filter{Subject: "z/fleet/workload-999"}, 5},
		{"prefix/common", state.Filter{SubjectPrefix: "team-"}, 51},
		{"prefix/rare", state.Filter{SubjectPrefix: "team-099/app-9999"}, 30},
		{"prefix/workloads", state.Filter{SubjectPrefix: "z/fleet/workload-9"}, 51},
		{"kind/common", state.Filter{Kind: "split"}, 51},
		{"kind/rare", state.Filter{Kind: "placement"}, 51},
		{"prefix+cluster", state.Filter{SubjectPrefix: "team-", Cluster: "member-7"}, 51},
		{"prefix+kind/none", state.Filter{SubjectPrefix: "team-", Kind: "placement"}, 0},
		{"kind+cluster/none", state.Filter{Kind: "placement", Cluster: "common"}, 0},
	} {
		read(page.name, page.rows, func() (int, error) {
			rows, err := s.List(b.Context(), page.filter, state.Position{}, 51)
			return len(rows), err
		})
	}
	for only, clusters := range map[string]int{"": 102, "member-7": 1} {
		read("summary/cluster="+only, clusters, func() (int, error) {
			_, err := s.Waiting(b.Context())
			testkit.Must(b, err)
			_, err = s.Refused(b.Context())
			testkit.Must(b, err)
			_, err = s.Warnings(b.Context())
			testkit.Must(b, err)
			summaries, err := s.Clusters(b.Context(), only, "", 201)
			return len(summaries), err
		})
	}
}

// BenchmarkStateWrite writes batches of 1,000 splits, and schedules of the greatest size.
func BenchmarkStateWrite(b *testing.B) {
	root := database(testkit.StartPostgres(b).URL)
	splits := func(first, round int, replicas int32) (calls []*state.Call) {
		for i := range 1000 {
			calls = append(calls, benchSplit(first+i, round, replicas))
		}
		return calls
	}
	largest := func(round, changed int) []*state.Call {
		return []*state.Call{benchSchedule("fleet", round, state.MaxPlaces/5, changed, int32(1+round))}
	}
	for name, batch := range map[string]func(round int) []*state.Call{
		"splits/new":         func(round int) []*state.Call { return splits(1000*round, round, 1) },
		"splits/changed":     func(round int) []*state.Call { return splits(0, round, int32(1+round)) },
		"splits/repeated":    func(round int) []*state.Call { return splits(0, round, 1) },
		"largest/all-change": func(round int) []*state.Call { return largest(round, state.MaxPlaces) },
		"largest/few-change": func(round int) []*state.Call { return largest(round, 10) },
	} {
		b.Run(name, func(b *testing.B) {
			s := root.newSchema(b).openState(b, time.Hour).State
			statetest.Put(b, s, batch(0)...)
			for round := 1; b.Loop(); round++ {
				b.StopTimer()
				answers := state.LatestAnswers(batch(round))
				b.StartTimer()
				testkit.Must(b, s.Put(b.Context(), answers))
			}
		})
	}
}

// BenchmarkStateCatchUp migrates a database of 100,000 splits, and waits until it has read them.
func BenchmarkStateCatchUp(b *testing.B) {
	const count = 100_000
	root := database(testkit.StartPostgres(b).URL)
	for _, subjects := range []int{1000, count} {
		b.Run(fmt.Sprint("subjects=", subjects), func(b *testing.B) {
			records := make([]*store.Record, count)
			for i := range records {
				records[i] = recordOf(benchSplit(i%subjects, i, 1))
			}
			for b.Loop() {
				b.StopTimer()
				d := root.newSchema(b)
				withoutState := d.open(b, 0)
				for batch := range slices.Chunk(records, 1000) {
					testkit.Must(b, withoutState.Write(b.Context(), batch))
				}
				b.StartTimer()
				s := d.openState(b, time.Hour)
				for gaps := (state.Gaps{IsCatchingUp: true}); gaps.IsCatchingUp; {
					var err error
					gaps, err = s.State.Gaps(b.Context())
					testkit.Must(b, err)
				}
				storetest.Same(b, []string{fmt.Sprint(subjects)}, d.lines(b, `SELECT count(*) FROM umpire_state_answers`))
			}
			b.ReportMetric(float64(count*b.N)/b.Elapsed().Seconds(), "records/s")
		})
	}
}
