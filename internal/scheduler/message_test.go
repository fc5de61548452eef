package scheduler_test

import (
	"fmt"
	"strings"
	"testing"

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
