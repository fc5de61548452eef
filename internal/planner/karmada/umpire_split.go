package karmada

import (
	"maps"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/fieldpath"
	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner/fleet"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	"github.com/umpire/umpire/internal/scheduler/policysplit"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// This file finds the mistakes in the annotation umpire/split, and in where it is put.

var (
	annotationsPath = fieldpath.New("metadata", "annotations")
	splitPath       = annotationsPath.Key(policysplit.Key)
)

// splitAnnotation is a policy's annotation umpire/split.
type splitAnnotation struct {
	// text is nil if the policy has none.
	text *string
	// mistakes has a note for each bad field.
	mistakes []*umpirev1.Note
	// wrongStrategy is set if the placement refuses the annotation. That matters only to what has replicas.
	wrongStrategy *umpirev1.Note
}

// refusal is the error of each workload of the policy, or nil.
func (s *splitAnnotation) refusal() *umpirev1.Note {
	if len(s.mistakes) > 0 {
		return s.mistakes[0]
	}
	return s.wrongStrategy
}

func (p *policy) readSplit(f *fleet.Fleet, cs *clusters) {
	text, found := p.Meta.Annotations[policysplit.Key]
	if !found {
		return
	}
	if p.options.SchedulerName != umpireScheduler {
		f.Warn(p.Notef(splitIgnored, splitPath, "it has no effect, because spec.schedulerName is %s and not %s.",
			prose.Quote(p.options.SchedulerName), umpireScheduler))
		return
	}
	p.split.text = &text
	settings, err := policysplit.Parse(text)
	if err != nil {
		for _, field := range refusal.From(err).Fields {
			p.split.mistakes = append(p.split.mistakes, p.mistakeNote(field))
		}
	} else if !cs.fromPolicyNames {
		for _, note := range settings.Check(cs.members) {
			message := strings.TrimPrefix(note.GetMessage(), "In "+policysplit.Key+", ")
			f.Warn(p.splitNote(notes.Code(note.GetCode()), fieldpath.Parse(note.GetField()), message, note.GetSuggestion()))
		}
	}
	// An annotation that is joined into one line can be valid, and then mean less than it says.
	if p.IsFolded(splitPath) && (err != nil || strings.Contains(text, "#")) {
		f.Warn(p.Notef(splitIgnored, splitPath, "the > joins its lines into one, so a field can be lost. Write | instead."))
	}
	err = policysplit.CheckStrategy(&p.spec.Placement)
	if err != nil {
		p.split.wrongStrategy = p.Invalidf(splitPath, "%v. Change spec.placement.replicaScheduling.", err)
	}
}

func (p *policy) mistakeNote(field refusal.Field) *umpirev1.Note {
	message := sentence(field)
	if len(field.Path) > 0 {
		message = field.Path.String() + ": " + message
	}
	return p.splitNote(field.Code, field.Path, message, field.Suggestion)
}

// splitNote makes a note at the line of a field inside the annotation.
func (p *policy) splitNote(code notes.Code, field fieldpath.Path, message, suggestion string) *umpirev1.Note {
	line := policysplit.Line(*p.split.text, field)
	return notes.WithSuggestion(p.TextNotef(code, splitPath, line, "%s", message), suggestion)
}

// warnAboutSplitKeys finds the annotations that were meant as umpire/split, but that the scheduler does not read.
func warnAboutSplitKeys(f *fleet.Fleet) {
	for _, o := range f.Objects.All() {
		for _, key := range slices.Sorted(maps.Keys(o.Meta.Annotations)) {
			if isLikeSplitKey(key) {
				warnAboutSplitKey(f, o, key)
			}
		}
		if o.Tree.Get("spec", "template", "metadata", "annotations", policysplit.Key) != nil {
			path := fieldpath.New("spec", "template").Join(splitPath)
			f.Warn(o.Notef(splitIgnored, path, "it has no effect here. %s", putItOnThePolicy))
		}
	}
}

const putItOnThePolicy = "Put " + policysplit.Key + " on the PropagationPolicy or ClusterPropagationPolicy."

func warnAboutSplitKey(f *fleet.Fleet, o *manifest.Object, key string) {
	path := annotationsPath.Key(key)
	switch {
	case o.GroupKind() != policyKind.GroupKind() && o.GroupKind() != clusterPolicyKind.GroupKind():
		f.Warn(o.Notef(splitIgnored, path, "it has no effect here. %s", putItOnThePolicy))
	case key != policysplit.Key:
		note := o.Notef(splitIgnored, path, "it has no effect; %s", prose.DidYouMean(policysplit.Key))
		f.Warn(notes.WithSuggestion(note, policysplit.Key))
	}
}

// isLikeSplitKey accepts umpire/split, a misspelling of it, and either with a domain, such as umpire.io/split.
func isLikeSplitKey(key string) bool {
	isLike := func(word, meant string) bool { return word == meant || prose.TypoOf(word, []string{meant}) != "" }
	prefix, name, _ := strings.Cut(key, "/")
	namesUmpire := slices.Contains(strings.Split(strings.ToLower(prefix), "."), umpireScheduler)
	return isLike(key, policysplit.Key) || namesUmpire && isLike(umpireScheduler+"/"+name, policysplit.Key)
}
