package fleettest

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/service/schedule"
)

// stepLimitCode is the warning that excuses an answer from Settled and Steady.
const stepLimitCode = "OUT_OF_STEPS"

// T is the part of testing.T and rapid.T that a Judge needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Guarantee is one promise of ScheduleFleet.
type Guarantee struct {
	Name  string
	Check func(*Judge)
	// Premises names the situations in which Check can fail. Check records each one that it meets.
	Premises []string
}

// Guarantees lists everything that holds for every request.
var Guarantees = []Guarantee{
	{"Numbers", (*Judge).numbers, []string{"unplaced", "surplus", "moves", "preempted", "moved aside", "cluster gone"}},
	{"Fit", (*Judge).fit, []string{"over already", "evicted", "at a ceiling", "floor lowered"}},
	{"AsAlone", (*Judge).asAlone, []string{"own answers fit"}},
	{"Settled", (*Judge).settled, []string{"not its own answer", "budget spent"}},
	{"NoWaste", (*Judge).noWaste, []string{"short of its total", "short of a floor or surplus"}},
	{"Priority", (*Judge).priority, []string{"lower priority grows", "lower priority runs"}},
	{"NoTheft", (*Judge).noTheft, []string{"runs while another waits", "keeps a floor", "keeps survivors"}},
	{"NoStarving", (*Judge).noStarving, []string{"no replica while an equal grows"}},
	{"MaxMoves", (*Judge).maxMoves, []string{"waits with no move left", "immovable", "own budget"}},
	{"Steady", (*Judge).steady, []string{"no budget", "a budget"}},
	{"Order", (*Judge).order, []string{"workloads compete"}},
}

// Judge holds a request and the answer of ScheduleFleet.
type Judge struct {
	*Fleet
	Reply  *umpirev1.ScheduleFleetResponse
	Placed Placement
	// Met holds the premises that the checks have met.
	Met map[string]bool

	t         T
	guarantee string
	// own is each workload's answer with no thought of room, and alone is its answer in an empty fleet.
	own, alone []answer
	// taken is what Placed takes of each cluster.
	taken []amounts
}

// Schedule calls ScheduleFleet with a valid request.
func Schedule(t T, req *umpirev1.ScheduleFleetRequest) *Judge {
	t.Helper()
	j := &Judge{Fleet: Read(req), Met: map[string]bool{}, t: t, guarantee: "Schedule"}
	given := proto.CloneOf(req)
	reply, err := schedule.Schedule(context.Background(), given)
	j.Reply = reply
	j.require(err == nil, "a valid request is refused: %v", err)
	j.require(proto.Equal(req, given), "the request is modified")
	j.require(len(reply.GetWorkloads()) == len(req.GetWorkloads()), "the reply has another number of workloads")
	j.Placed = j.Placement(reply)
	return j
}

// Check fails the test if the answer breaks one of the guarantees.
func (j *Judge) Check(guarantees ...Guarantee) {
	j.t.Helper()
	j.prepare()
	for _, g := range guarantees {
		j.guarantee = g.Name
		g.Check(j)
	}
}

func (j *Judge) prepare() {
	if j.taken != nil {
		return
	}
	j.taken = j.ledger(j.Placed)
	for _, w := range j.Workloads {
		empty := j.room(w, make([]int64, len(j.capacity)), make([]amounts, len(j.capacity)))
		j.alone = append(j.alone, j.split(w, question{current: w.Running, room: empty, bounds: true}))
		j.own = append(j.own, j.split(w, question{current: w.Running, bounds: true}))
	}
}

func (j *Judge) require(holds bool, format string, args ...any) {
	if holds {
		return
	}
	j.t.Helper()
	j.t.Fatalf("%s: %s\nrequest: %s\nanswer: %v", j.guarantee, fmt.Sprintf(format, args...), JSON(j.Request), j.Placed)
}

// JSON returns a request on one line.
func JSON(req *umpirev1.ScheduleFleetRequest) string {
	return strings.NewReplacer(", \"", ",\"", ", {", ",{").Replace(string(must(protojson.Marshal(req))))
}

func (j *Judge) meet(premise string, met bool) {
	if met {
		j.Met[premise] = true
	}
}

func (j *Judge) hitStepLimit() bool {
	return slices.ContainsFunc(j.Reply.GetWarnings(), func(n *umpirev1.Note) bool { return n.GetCode() == stepLimitCode })
}

// Spent returns what the reply counts against the request's maxMoves.
func (j *Judge) Spent() int64 {
	var spent int64
	for _, w := range j.Reply.GetWorkloads() {
		spent += int64(w.GetMovedAside()) + int64(w.GetPreempted())
	}
	return spent
}

func (j *Judge) budgetSpent() bool {
	return j.Request.MaxMoves != nil && j.Spent() >= int64(j.Request.GetMaxMoves())
}

// roomOf returns the room that the others leave to a workload.
func (j *Judge) roomOf(i int) []int64 { return j.room(j.Workloads[i], j.Placed[i], j.taken) }

// short reports whether a workload lacks a replica, a floor or survivors that it would have alone.
func (j *Judge) short(i int) bool { return j.shortOf(i, j.alone[i]) }

func (j *Judge) shortOf(i int, alone answer) bool {
	return Sum(j.Placed[i]) < Sum(alone.placed) || j.shortOfBound(i, alone)
}

func (j *Judge) shortOfBound(i int, alone answer) bool {
	w, placed := j.Workloads[i], j.Placed[i]
	if Lost(alone.floor, placed) > 0 || j.survivors(w, placed) < min(minAvailable(w), j.survivors(w, alone.placed)) {
		return true
	}
	sums, ownSums := j.domainSums(w, placed), j.domainSums(w, alone.placed)
	return slices.ContainsFunc(w.GetBalanced().GetDomains(), func(d *umpirev1.Domain) bool {
		floor := int64(d.GetMin().GetNumberValue()) + percent(d.GetMin().GetStringValue())*w.total()/100
		return sums[d.GetName()] < min(floor, ownSums[d.GetName()])
	})
}

func minAvailable(w *Workload) int64 {
	return min(w.total(), w.roundUp(w.GetBalanced().GetSurvive().GetMinAvailable()))
}

// roundUp resolves a count or a percentage of the workload's total.
func (w *Workload) roundUp(value *structpb.Value) int64 {
	return int64(value.GetNumberValue()) + (percent(value.GetStringValue())*w.total()+99)/100
}

func percent(text string) int64 {
	if text == "" {
		return 0
	}
	return must(strconv.ParseInt(strings.TrimSuffix(text, "%"), 10, 64))
}

// needs reports whether a workload is short, and its total or its bounds call for one more replica on a cluster.
func (j *Judge) needs(i, c int) bool {
	if !j.short(i) || j.floorsBecomeCeilings(i) && Sum(j.Placed[i]) >= j.Workloads[i].total() {
		return false
	}
	room := j.roomOf(i)
	room[c] = j.Placed[i][c] + 1
	forced := j.split(j.Workloads[i], question{current: j.Placed[i], room: room, maxMoves: new(int32(0))})
	return forced.placed[c] > j.Placed[i][c]
}

// fitsWithout reports whether one more replica fits on a cluster, if each workload gives up some of its own there.
func (j *Judge) fitsWithout(i, c int, givenUp []int64) bool {
	used := amounts{}
	used.add(j.taken[c], 1)
	for k, count := range givenUp {
		used.add(j.Workloads[k].needs, -count)
	}
	return j.fitting(j.Workloads[i], c, used) > 0
}

// newReplicas counts a workload's gains on a cluster, beyond both the total that it runs and its first replicas.
func (j *Judge) newReplicas(k, c int, first int64) int64 {
	running := j.Workloads[k].Running
	return max(0, min(j.Placed[k][c]-running[c], Sum(j.Placed[k])-max(first, Sum(running))))
}

// eachNeed calls visit for each workload and each cluster on which it needs a replica.
func (j *Judge) eachNeed(visit func(i, c int)) {
	for i, w := range j.Workloads {
		for _, c := range w.Allowed {
			if j.needs(i, c) {
				visit(i, c)
			}
		}
	}
}

func (j *Judge) anyShort() bool {
	for i := range j.Workloads {
		if j.short(i) {
			return true
		}
	}
	return false
}

// safe returns a workload's running replicas on the clusters that were not over their capacity.
func (j *Judge) safe(w *Workload) []int64 {
	running := j.Running()
	safe := slices.Clone(w.Running)
	for c := range safe {
		if safe[c] > 0 && j.over(running, c) {
			safe[c] = 0
		}
	}
	return safe
}

// keepable returns what a workload's own total and bounds let it keep of some running replicas.
func (j *Judge) keepable(i int, running []int64) []int64 {
	room := make([]int64, len(running))
	for c := range room {
		room[c] = min(running[c], j.alone[i].ceiling[c])
	}
	return j.split(j.Workloads[i], question{current: running, room: room}).placed
}
