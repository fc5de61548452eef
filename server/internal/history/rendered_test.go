package history_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/decisionlog"
	"github.com/umpire/umpire/internal/replay"
	"github.com/umpire/umpire/internal/testkit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history"
	"github.com/umpire/umpire/server/internal/history/store/storetest"
	"github.com/umpire/umpire/service"
)

// render is a call that renders an object of 20 KB for some clusters.
func render(t *testing.T, kind string, clusters int, asStruct bool) *history.Call {
	t.Helper()
	text := fmt.Sprintf(`{"kind":%q,"data":{"k":%q},"list":[1,true,null]}`, kind, strings.Repeat("a", 20_000))
	req := placement(text)
	if asStruct {
		req.Spec = &umpirev1.FederatedSpec{Template: &structpb.Struct{}}
		testkit.Must(t, protojson.Unmarshal([]byte(text), req.GetSpec().GetTemplate()))
	}
	req.Render = true
	req.SetPlacements = []*umpirev1.PlacementUpdate{{Controller: "c"}}
	for i := range clusters {
		req.SetPlacements[0].Clusters = append(req.SetPlacements[0].Clusters, fmt.Sprint("c", i))
	}
	call := decide(decision.Placement, req)
	testkit.Must(t, call.Err)
	return call
}

func TestRendersEvictNothing(t *testing.T) {
	f := start(t, history.Options{})
	ids := f.recordSplits(5000)
	call := render(t, "ConfigMap", 90, false)
	for range 40 {
		ids = append(ids, f.Recorder.Record(call))
		_, err := f.List(t.Context(), &umpirev1.ListDecisionsRequest{PageSize: 1}) // waits for the queue
		testkit.Must(t, err)
	}
	storetest.Same(t, ids, f.db.ids(t))
}

func TestRenderedObjectsComeBackWhenARecordIsRead(t *testing.T) {
	for _, asStruct := range []bool{false, true} {
		f := start(t, history.Options{})
		call := render(t, "ConfigMap", 20, asStruct)
		answered := proto.Clone(call.Reply)
		got := f.get(t, call)
		if !proto.Equal(answered, call.Reply) || call.EncodedReply != nil {
			t.Error("the caller would get a reply without objects")
		}
		d := got.GetDecision()
		reply, err := d.GetReply().UnmarshalNew()
		testkit.Must(t, err)
		if !proto.Equal(answered, reply) || got.GetDiffers() || d.GetIncomplete() || d.GetRenderedDigest() != "" {
			t.Errorf("got %.500v", got)
		}

		page, err := f.List(t.Context(), &umpirev1.ListDecisionsRequest{})
		testkit.Must(t, err)
		// A reader of the first release skips an incomplete record, and would otherwise report a difference.
		if listed := page.GetDecisions()[0]; proto.Size(listed.GetReply()) > 1000 || !listed.GetIncomplete() {
			t.Errorf("the store has %.500v", listed)
		}
	}
}

func TestAHugeRenderIsExplainedWithoutItsObjects(t *testing.T) {
	got := start(t, history.Options{}).get(t, render(t, "ConfigMap", 300, false))
	notes := got.GetExplanation()
	if proto.Size(got) > 1<<20 || got.GetDiffers() || notes[len(notes)-1].GetCode() != "OBJECTS_LEFT_OUT" {
		t.Errorf("got %.500v", got)
	}
}

func TestARenderedSecretGetsNoDigest(t *testing.T) {
	d := start(t, history.Options{}).get(t, render(t, "Secret", 2, false)).GetDecision()
	if d.GetRenderedDigest() != "" || !d.GetMasked() || strings.Contains(d.String(), "aaaa") {
		t.Errorf("got %.500v", d)
	}
}

func TestReplayOfALogFindsAnotherRenderedObject(t *testing.T) {
	for name, c := range map[string]struct {
		asStruct, differs bool
		edit              func(*umpirev1.RenderedObject)
	}{
		"the same text":   {false, false, func(*umpirev1.RenderedObject) {}},
		"the same object": {true, false, func(*umpirev1.RenderedObject) {}},
		"another text":    {false, true, func(r *umpirev1.RenderedObject) { r.ObjectJson += " " }},
		"a missing field": {true, true, func(r *umpirev1.RenderedObject) { delete(r.Object.Fields, "list") }},
		"another order": {true, true, func(r *umpirev1.RenderedObject) {
			list := r.Object.Fields["list"].GetListValue().Values
			list[0], list[1] = list[1], list[0]
		}},
		"swapped values": {true, true, func(r *umpirev1.RenderedObject) {
			fields := r.Object.Fields
			fields["list"], fields["data"] = fields["data"], fields["list"]
		}},
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			f := start(t, history.Options{DecisionLog: &log})
			call := render(t, "ConfigMap", 3, c.asStruct)
			recorded, _ := proto.Clone(call.Reply).(*umpirev1.MergePlacementResponse)
			c.edit(recorded.GetRendered()[1])
			call.Reply = recorded
			got := f.get(t, call)
			// Objects that differ must not be shown as the recorded ones.
			storetest.Same(t, []bool{c.differs, c.differs}, []bool{got.GetDiffers(), got.GetDecision().GetIncomplete()})
			testkit.Must(t, f.Recorder.Close(t.Context()))

			var differs []bool
			for d, err := range decisionlog.Read(&log) {
				testkit.Must(t, err)
				storetest.Same(t, "", replay.SkipReason(d))
				result, err := replay.Run(t.Context(), d, replay.Decisions(service.New()))
				testkit.Must(t, err)
				differs = append(differs, result.Differs)
			}
			storetest.Same(t, []bool{c.differs}, differs)
		})
	}
}
