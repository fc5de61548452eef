package postgres_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
)

// loadMillion inserts a million records, ten for each second. Every field is "rare" in 1 record of 10,000,
// "some" in 1 of 250, "old" in the oldest tenth, and otherwise "common". It drops the indexes and builds them last.
var loadMillion = fmt.Sprintf(`
SET maintenance_work_mem = '256MB';
CREATE TEMP TABLE built AS SELECT indexname, indexdef FROM pg_indexes
	WHERE tablename = 'umpire_decisions' AND indexname NOT LIKE '%%pkey';
DO $$ DECLARE i record; BEGIN FOR i IN TABLE built LOOP EXECUTE 'DROP INDEX ' || i.indexname; END LOOP; END $$;
INSERT INTO umpire_decisions (id, kind, subject, caller, version, outcome, duration, code, masked, incomplete,
	clusters, warnings, answer, request, reply)
SELECT int8send(%d + n * 100000000::bigint) || int4send(1), v, v || '/' || CASE v WHEN 'rare' THEN 0 ELSE n %% 1000 END,
	v, 'v1', v, 1000, 0, false, false, ARRAY[v], ARRAY[v], 1 + n / 7000 %% 2, 'ask', 'replied'
FROM generate_series(0, 999999) AS n,
	LATERAL (SELECT CASE WHEN n %% 10000 = 1 THEN 'rare' WHEN n %% 250 = 0 THEN 'some'
		WHEN n < 100000 THEN 'old' ELSE 'common' END OFFSET 0) AS value (v);
INSERT INTO umpire_tags SELECT 'c:' || clusters[1], id FROM umpire_decisions
	UNION ALL SELECT 'w:' || warnings[1], id FROM umpire_decisions;
DO $$ DECLARE i record; BEGIN FOR i IN TABLE built LOOP EXECUTE i.indexdef; END LOOP; END $$;`,
	storetest.At(0).UnixNano())

func BenchmarkMillion(b *testing.B) {
	d := database(testkit.StartPostgres(b).URL)
	s := d.open(b, 0)
	testkit.Must(b, s.Write(b.Context(), nil))
	d.run(b, loadMillion)
	d.run(b, "VACUUM ANALYZE")

	firstPage := func(name string, filter store.Filter) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				records, _, err := s.List(b.Context(), filter, store.Page{Records: 50, Bytes: 1 << 20})
				testkit.Must(b, err)
				storetest.Same(b, 50, len(records))
			}
		})
	}
	firstPage("all", store.Filter{})
	firstPage("time", store.Filter{Since: storetest.At(1000), Until: storetest.At(2000)})
	for _, v := range []string{"rare", "some", "common", "old"} {
		subject := v + "/0"
		if v == "common" || v == "old" {
			subject = v + "/7"
		}
		firstPage("subject/"+v, store.Filter{Subject: subject})
		firstPage("prefix/"+v, store.Filter{SubjectPrefix: v})
		firstPage("kind/"+v, store.Filter{Kind: v})
		firstPage("caller/"+v, store.Filter{Caller: v})
		firstPage("outcome/"+v, store.Filter{Outcome: v})
		firstPage("cluster/"+v, store.Filter{Cluster: v})
		firstPage("warning/"+v, store.Filter{Warning: v})
		firstPage("kind+cluster/"+v, store.Filter{Kind: v, Cluster: v})
	}
	b.Run("count-hour", func(b *testing.B) {
		lastHour := store.Filter{Since: storetest.At(96400), Until: storetest.At(100000)}
		for b.Loop() {
			counts, err := s.Count(b.Context(), lastHour, time.Minute)
			testkit.Must(b, err)
			storetest.Same(b, &umpirev1.Bucket{Refused: 600}, counts.Buckets[0])
		}
	})
}

// BenchmarkWrite writes batches of 500 records, with 500 bytes of request and reply in each.
func BenchmarkWrite(b *testing.B) {
	root := database(testkit.StartPostgres(b).URL)
	for _, clusters := range []int{3, 100} {
		b.Run(fmt.Sprint("clusters=", clusters), func(b *testing.B) {
			d := root.newSchema(b)
			s := d.open(b, 0)
			written := 0
			message := make([]byte, 250)
			names := make([]string, clusters)
			for i := range names {
				names[i] = fmt.Sprint("member-", i)
			}
			testkit.Must(b, s.Write(b.Context(), nil))
			for b.Loop() {
				records := storetest.Records(written, written+500)
				for _, r := range records {
					r.Subject = fmt.Sprint("shop/web-", written%1000)
					r.Caller = "controller"
					r.Clusters = names
					r.Request, r.Reply = message, message
					written++
				}
				testkit.Must(b, s.Write(b.Context(), records))
			}
			var size float64
			const totalSize = `SELECT pg_total_relation_size('umpire_decisions') + pg_total_relation_size('umpire_tags')`
			testkit.Must(b, d.run(b, "").QueryRow(b.Context(), totalSize).Scan(&size))
			b.ReportMetric(float64(written)/b.Elapsed().Seconds(), "records/s")
			b.ReportMetric(size/float64(written), "bytes/record")
		})
	}
}
