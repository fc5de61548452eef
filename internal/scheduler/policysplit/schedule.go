package policysplit

import (
	"cmp"
	"context"
	"slices"

	"github.com/umpire/umpire/internal/capacity"
	"github.com/umpire/umpire/internal/karmada"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
)

// maxResourceBytes is the length of the longest name that Kubernetes allows a resource.
const maxResourceBytes = 317

// job is an item that is being placed.
type job struct {
	*subject
	answer *Answer
	// untried is the terms that come after that of choice.
	untried  []*karmada.Term
	failures []*karmada.Failure
	choice   *choice
	result   result
	// best is the choice that has left the fewest replicas unplaced so far, and isSettled says that it is final.
	best         *choice
	bestUnplaced int32
	isSettled    bool
	// retries counts the rounds that it has stayed under a failed term, because other jobs left that term's clusters.
	retries int
	// expected is the new replicas that it is likely to get, if spread constraints chose its clusters.
	expected map[int]int64
}

func (j *job) request() capacity.Amounts {
	if j.Binding.Requirements == nil {
		return nil
	}
	return j.Binding.Requirements.Request
}

// Schedule places the items together in the Room of the clusters and the room that the items hold. It returns an
// answer for each. A bad item does not fail the others, so the error is always one of ask. It changes no argument.
// The clusters must be those of the items' schedulers.
func Schedule(
	ctx context.Context, ask Ask, clusters []*karmada.Cluster, items []*Item, options Options,
) ([]Answer, error) {
	f := newFleet(clusters)
	answers := make([]Answer, len(items))
	jobs := make([]*job, len(items))
	for i, item := range items {
		jobs[i] = &job{subject: newSubject(item), answer: &answers[i]}
	}
	slices.SortStableFunc(jobs, func(a, b *job) int { return cmp.Compare(b.Priority, a.Priority) })
	for _, j := range jobs {
		j.answer.Err = f.start(j)
	}
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return j.answer.Err != nil })
	for left := maxRounds(jobs); left > 0; left-- {
		err := f.round(ctx, ask, jobs, options)
		if err != nil {
			return nil, err
		}
		if left == 1 || !f.changeTerms(jobs) {
			break
		}
	}
	f.writeAnswers(jobs)
	return answers, nil
}

// start gives a job its first choice.
func (f *fleet) start(j *job) error {
	err := CheckStrategy(j.Scheduler.Placement())
	if err != nil {
		return err
	}
	for resource := range j.request() {
		if resource == "" || len(resource) > maxResourceBytes {
			return refusal.Invalid(nil, "a replica requests %s, which is not the name of a resource", prose.Quote(resource))
		}
	}
	j.untried = j.Scheduler.Terms(j.Binding)
	if j.Choice == OnlyAside {
		j.untried = j.untried[:1]
	}
	if !f.chooseNextTerm(j) {
		return &karmada.UnschedulableError{Failures: j.failures}
	}
	return nil
}
