package scheduler_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/scheduler/internal/hubmodel"
)

func wantMessageEnd(t *testing.T, b *hubmodel.Binding, end string) {
	t.Helper()
	if !strings.HasSuffix(b.Status.Message, end) {
		t.Errorf("the message is %q, and should end in %q", b.Status.Message, end)
	}
}

func TestAMisspeltFieldGetsASuggestion(t *testing.T) {
	hub, web := newHub("{}")
	web.Annotate("targets: [{mni: 1}]")
	hub.Pass()
	wantMessageEnd(t, web, `did you mean "min"?`)
}

func TestAMisspeltClusterGetsASuggestion(t *testing.T) {
	eachStrategy(t, func(t *testing.T, hub *hubmodel.Hub, web *hubmodel.Binding) {
		web.SetPlacement(hubmodel.Dynamic().On("eats"))
		hub.Pass()
		wantMessageEnd(t, web, `. No cluster is named "eats". The nearest name is "east".`)
	})
}

func TestEveryBindingSaysOnceWhatItLacks(t *testing.T) {
	hub := hubmodel.New()
	hub.AddMember("east", 0)
	for i := range 1500 {
		hub.AddDeployment(fmt.Sprint("web-", i), 1, hubmodel.Dynamic()).Annotate("{}")
	}
	hub.Pass()
	for _, b := range hub.Bindings {
		if strings.Count(b.Status.Message, "of 1 replica") != 1 {
			t.Fatalf("%s says %q", b.Key, b.Status.Message)
		}
	}
}

func TestAShortageNamesAClusterThatIsClosed(t *testing.T) {
	hub, web := newHub("{}")
	hub.Member("east").SetTainted(true)
	web.SetPlacement(hubmodel.Dynamic()).Scale(14)
	hub.Pass()
	if !strings.Contains(web.Status.Message, "It cannot grow on east") {
		t.Errorf("it says %q", web.Status.Message)
	}
}

func TestAShortageSaysHowManyWait(t *testing.T) {
	hub, web := newHub("{}")
	web.Scale(15)
	hub.Pass()
	wantMessage(t, web, "It waits for room for 7 replicas.")
}

func TestASplitThatIsKeptStillGetsItsWarnings(t *testing.T) {
	for annotation, warning := range map[string]string{
		"targets: [{clusterNames: [eats], max: 1}]": `no cluster is named "eats"`,
		"balanced: {survive: {minAvailable: 50%}}":  "it keeps only 0 if east is lost",
		"targets: [{clusterNames: [west], min: 1}]": "0 of 1 on west",
	} {
		hub, _ := newHub("")
		api := hub.AddDeployment("api", 2, hubmodel.Dynamic().On("east")).PlaceAsOther(map[string]int32{"east": 2})
		hub.Run(2 * time.Minute)
		api.TakeOver().Annotate(annotation)
		events := hub.Pass().Writes[0].Warnings
		wantMessageEnd(t, api, "It keeps the split that it has: east=2.")
		wantMessage(t, api, warning)
		if len(events) != 1 || !strings.Contains(events[0], warning) {
			t.Errorf("the Events are %q, want one with %q", events, warning)
		}
	}
}
