package state

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/historyfilter"
	"github.com/umpire/umpire/internal/wire"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
	"github.com/umpire/umpire/server/internal/history/store"
)

// MaxPlaces limits one answer, so that writing it cannot hold up the answers behind it for long.
const MaxPlaces = 200_000

// Key names what an answer is about. A newer answer replaces an older one that has the same key.
type Key struct {
	Subject, Kind string
	// Cluster is set only for a kind whose scope is decision.NamedClusters, and for a departure.
	Cluster string
}

// StoredKinds lists the kinds under which the state keeps what belongs to the key's kind. An empty kind stays.
func (k Key) StoredKinds() []string {
	switch k.Kind {
	case "":
		return []string{""}
	case DepartureKind:
		return []string{DepartureKind, LeftOutKind}
	}
	return []string{k.Kind, refusedPrefix + k.Kind}
}

// covers reports whether forgetting this key removes the answer of another.
func (k Key) covers(other Key) bool {
	return k.Subject == other.Subject && cmp.Or(k.Cluster, other.Cluster) == other.Cluster &&
		(k.Kind == "" || slices.Contains(k.StoredKinds(), other.Kind))
}

// Answer is one answer, as the state keeps it. Nobody modifies it after it is made.
type Answer struct {
	Key
	// Stamp orders the answers of a key, and gives their time. It is the record's id, if there is a record.
	Stamp store.ID
	// DecisionID is the latest record of the same answer. It is zero if there is none.
	DecisionID store.ID
	// Unknown says that the answer was given, but that its content could not be read or kept.
	Unknown bool
	// Cause is the reason of a refusal, or the subject that made a departure.
	Cause string
	// Warnings are the codes of the answer's warnings, as a sorted set. Digest leaves them out,
	// so that an answer whose warning has ended keeps its record.
	Warnings []string
	// Digest is a hash of the fields below.
	Digest int64
	// Places is sorted by workload and cluster, Waiting by workload, and Uses by cluster.
	Places  []decision.Place
	Waiting []decision.Waiting
	Uses    []*umpirev1.ScheduledCluster
	// Actions are the remedy actions of Key.Cluster, as a sorted set.
	Actions []string
}

// Latest returns the answer to keep of two that have the same key. The first may be nil.
// If both say the same, it has the newer stamp and the newer record, even if only the older answer has a record.
func Latest(kept, given *Answer) *Answer {
	if kept == nil {
		return given
	}
	older, newer := given, kept
	if given.Stamp.Compare(kept.Stamp) > 0 {
		older, newer = kept, given
	}
	if older.Digest == newer.Digest && older.DecisionID.Compare(newer.DecisionID) > 0 {
		repeated := *newer
		repeated.DecisionID = older.DecisionID
		return &repeated
	}
	return newer
}

// Call is a call that was answered or refused.
type Call struct {
	Kind *decision.Recorded
	// Subject has passed through historyfilter.CleanText.
	Subject string
	Stamp   store.ID
	// IsRecorded says that Stamp is the id of a record.
	IsRecorded bool
	// Reply is the kind's reply in binary, unless IsReplyMissing is set. It may lack rendered objects.
	Reply          []byte
	IsReplyMissing bool
	// Refusal is set if the call was refused. It comes from RefusalReason.
	Refusal string
}

// Counts reports whether an answer of this kind and subject belongs in the state.
// Without a subject, nothing says which earlier answer it replaces, unless it is about named clusters.
func Counts(kind *decision.Recorded, subject string) bool {
	return kind.Scope == decision.NamedClusters || kind.Scope == decision.WholeSubject && subject != ""
}

// LatestAnswers reads calls in any order, and returns one answer for each of their keys.
func LatestAnswers(calls []*Call) []*Answer {
	calls = slices.SortedFunc(slices.Values(calls), func(a, b *Call) int { return a.Stamp.Compare(b.Stamp) })
	var answers []*Answer
	for _, call := range calls {
		answers = append(answers, call.answers()...)
	}
	return Merge(answers)
}

// Merge returns the latest answer for each key, in the order in which the keys first appear.
func Merge(answers []*Answer) []*Answer {
	merged := make([]*Answer, 0, len(answers))
	indexes := make(map[Key]int, len(answers))
	for _, answer := range answers {
		if i, found := indexes[answer.Key]; found {
			merged[i] = Latest(merged[i], answer)
		} else {
			indexes[answer.Key] = len(merged)
			merged = append(merged, answer)
		}
	}
	return merged
}

func (k Key) compare(other Key) int {
	if k.Subject != other.Subject {
		return strings.Compare(k.Subject, other.Subject)
	}
	return cmp.Or(strings.Compare(k.Kind, other.Kind), strings.Compare(k.Cluster, other.Cluster))
}

func (c *Call) answers() []*Answer {
	if !Counts(c.Kind, c.Subject) {
		return nil
	}
	if c.Refusal != "" {
		return []*Answer{c.refusal()}
	}
	reply := c.Kind.NewReplyMessage()
	isUnknown := c.IsReplyMissing || wire.Decode(c.Reply, reply) != nil
	effect := c.Kind.Effect(reply)
	if c.Kind.Scope == decision.NamedClusters {
		return c.clusterActions(effect.Remedies, reply) // an unknown reply has no clusters, so it has no key
	}
	answer := c.newAnswer(Key{Subject: c.Subject, Kind: c.Kind.Name})
	answer.Warnings = slices.Compact(cleanSet(c.Kind.WarningCodes(reply)))
	vacated := effect.Vacated
	if isUnknown || len(effect.Places) > MaxPlaces {
		answer.Unknown = true
		effect = decision.Effect{}
	}
	answer.setContent(effect)
	return append(answer.departures(vacated), answer)
}

func (c *Call) clusterActions(clusters []*umpirev1.ClusterActions, reply proto.Message) []*Answer {
	warnings := map[string][]string{}
	if reply, ok := reply.(decision.Reply); ok {
		for _, warning := range reply.GetWarnings() {
			warnings[warning.GetTarget()] = append(warnings[warning.GetTarget()], warning.GetCode())
		}
	}
	answers := make([]*Answer, len(clusters))
	for i, cluster := range clusters {
		name := CleanName(cluster.GetName())
		// The cluster's name stands in for a missing subject, so that the answer can be forgotten.
		answers[i] = c.newAnswer(Key{Subject: cmp.Or(c.Subject, name), Kind: c.Kind.Name, Cluster: name})
		answers[i].Actions = cleanSet(cluster.GetActions())
		answers[i].Warnings = slices.Compact(cleanSet(slices.Concat(warnings[cluster.GetName()], warnings[""])))
		answers[i].setContent(decision.Effect{})
	}
	return answers
}

func (c *Call) newAnswer(key Key) *Answer {
	answer := &Answer{Key: key, Stamp: c.Stamp}
	if c.IsRecorded {
		answer.DecisionID = c.Stamp
	}
	return answer
}

// setContent modifies the effect, and keeps it.
func (a *Answer) setContent(effect decision.Effect) {
	a.Places, a.Waiting, a.Uses = effect.Places, effect.Waiting, effect.Uses
	for i, place := range a.Places {
		a.Places[i].Workload = CleanName(place.Workload)
		a.Places[i].Cluster = CleanName(place.Cluster)
	}
	for i, waiting := range a.Waiting {
		a.Waiting[i].Workload = CleanName(waiting.Workload)
		a.Waiting[i].Resources = cleanSet(waiting.Resources)
	}
	for _, use := range a.Uses {
		use.Name = CleanName(use.GetName())
		use.Used = cleanKeys(use.GetUsed())
		use.Free = cleanKeys(use.GetFree())
	}
	slices.SortFunc(a.Places, comparePlaces)
	slices.SortFunc(a.Waiting, func(x, y decision.Waiting) int { return strings.Compare(x.Workload, y.Workload) })
	slices.SortFunc(a.Uses, func(x, y *umpirev1.ScheduledCluster) int { return strings.Compare(x.GetName(), y.GetName()) })
	a.Digest = a.digest()
}

func comparePlaces(a, b decision.Place) int {
	return cmp.Or(strings.Compare(a.Workload, b.Workload), strings.Compare(a.Cluster, b.Cluster))
}

// MaxNameBytes lets a subject, a workload and a cluster fit together in one entry of a PostgreSQL index.
const MaxNameBytes = 512

// CleanName makes the name of a cluster, a workload, an action or a resource fit every store.
// A name that has to change ends in a hash of the original, so that different names stay different.
func CleanName(name string) string {
	clean := historyfilter.CleanText(name)
	if clean == name && len(name) <= MaxNameBytes {
		return name
	}
	hash := fmt.Sprintf("~%016x", xxhash.Sum64String(name))
	clean = clean[:min(len(clean), MaxNameBytes-len(hash))]
	return strings.ToValidUTF8(clean, "") + hash
}

func cleanSet(names []string) []string {
	for i, name := range names {
		names[i] = CleanName(name)
	}
	slices.Sort(names)
	return names
}

func cleanKeys(amounts map[string]string) map[string]string {
	clean := make(map[string]string, len(amounts))
	for resource, amount := range amounts {
		clean[CleanName(resource)] = amount
	}
	return clean
}
