package metrics_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/metrics"
)

func TestEachOutcomeHasItsSeries(t *testing.T) {
	m := metrics.New()
	calls := m.ForCalls("UpdateConditions", "grpc", "rest")
	calls.Count("grpc", codes.OK, time.Second)
	calls.Count("rest", codes.NotFound, time.Second)
	decisions := m.ForDecisions(decision.Conditions)
	decisions.Count(nil)
	for range 2 {
		decisions.Count(&umpirev1.UpdateConditionsResponse{Changed: true, Warnings: []*umpirev1.Note{{Code: "ODD"}}})
	}
	m.WatchReload("tls", func() bool { return true })
	m.WatchCertificate(func() time.Time { return time.Unix(42, 0) })

	page := httptest.NewRecorder()
	m.Handler.ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	testkit.Contains(t, page.Body.String(),
		`umpire_requests_total{code="OK",method="UpdateConditions",transport="grpc"} 1`,
		`umpire_requests_total{code="OK",method="UpdateConditions",transport="rest"} 0`,
		`umpire_requests_total{code="Internal",method="UpdateConditions",transport="rest"} 0`,
		`umpire_requests_total{code="NotFound",method="UpdateConditions",transport="rest"} 1`,
		`umpire_request_duration_seconds_sum{method="UpdateConditions"} 2`,
		`umpire_decisions_total{kind="conditions",outcome="changed"} 2`,
		`umpire_decisions_total{kind="conditions",outcome="unchanged"} 0`,
		`umpire_decisions_total{kind="conditions",outcome="refused"} 1`,
		`umpire_warnings_total{code="ODD",kind="conditions"} 2`,
		`umpire_reload_failing{what="tls"} 1`,
		`umpire_tls_certificate_expiry_timestamp_seconds 42`,
	)
}
