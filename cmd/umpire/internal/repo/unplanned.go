package repo

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/planner"
	"github.com/umpire/umpire/internal/prose"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// unplanned is a file or a folder that may decide what is deployed, but that a plan cannot read.
type unplanned struct {
	kind unplannedKind
	place
	// digest is of its content. It is needed only in a comparison.
	digest digest
}

type digest [sha256.Size]byte

type unplannedKind struct{ noun, advice string }

const runHelm = "run `helm template` and give its output"

var (
	chartFolder  = unplannedKind{"Helm chart", runHelm}
	valuesFile   = unplannedKind{"values file", runHelm}
	templateFile = unplannedKind{"template", "render it and give the output"}
	leftoverFile = unplannedKind{"file", "list it in a kustomization, or give it with -f"}
	vendorFolder = unplannedKind{"folder", "give it with -f, or leave it out with --exclude"}
)

func digestOf(text string) digest { return sha256.Sum256([]byte(text)) }

func (w *walker) addUnplannedFolder(kind unplannedKind, folder place) error {
	hash := sha256.New()
	if w.isCompared() {
		if err := w.hashFolder(hash, kind, folder, map[string]bool{}); err != nil {
			return err
		}
	}
	w.unplanned = append(w.unplanned, unplanned{kind, folder, digest(hash.Sum(nil))})
	return nil
}

// hashFolder writes the name and the digest of each file. A chart's templates can read any of its files.
func (w *walker) hashFolder(hash io.Writer, kind unplannedKind, folder place, seen map[string]bool) error {
	resolved, err := resolve(folder.resolved)
	if err != nil || seen[resolved] {
		return err
	}
	seen[resolved] = true
	entries, err := os.ReadDir(resolved)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		at := place{w.root, filepath.Join(folder.relative, entry.Name()), filepath.Join(resolved, entry.Name())}
		var info fs.FileInfo
		info, err = os.Stat(at.resolved)
		switch {
		case err != nil, strings.HasPrefix(entry.Name(), "."), w.isExcluded(at.relative):
			continue
		case info.IsDir():
			err = w.hashFolder(hash, kind, at, seen)
		case info.Mode().IsRegular() && (kind == chartFolder || mayHoldManifests(entry.Name())):
			var data []byte
			data, err = readRegular(at.resolved)
			fmt.Fprintf(hash, "%q %x\n", at.relative, sha256.Sum256(data))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// warnings says what the plan leaves out. The side is the one after the change.
func (s *side) warnings() []*umpirev1.Note {
	log := notes.Log{}
	changed := s.warnOfChanges(&log)
	var templates []string
	for _, u := range s.unplanned {
		switch {
		case changed[u.place]:
		case u.kind == chartFolder:
			log.Warnf(helmChart, u.name(), "The Helm chart in %s is not planned; %s.", folderName(u.place), runHelm)
		case u.kind == templateFile:
			templates = append(templates, u.name())
		}
	}
	if len(templates) > 0 {
		log.Warnf(planner.TemplateSkipped, "", "Skipped %s: %s. Give the output of `helm template` or of the tool "+
			"that renders them, or use --exclude.", prose.Count(len(templates), "unrendered template"), prose.List(templates))
	}
	if len(s.leftovers) > 0 {
		log.Warnf(notInKustomization, "", "Skipped what no kustomization lists, although it belongs with one: %s. "+
			"Give such a file with -f to plan it, or use --exclude.", prose.List(s.leftovers))
	}
	return log.Warnings
}

func folderName(folder place) string {
	if folder.name() == "." {
		return "this folder"
	}
	return folder.name()
}

// warnOfChanges warns of what differs between the sides and is not planned. It returns those places.
func (s *side) warnOfChanges(log *notes.Log) map[place]bool {
	if !s.isCompared() {
		return nil
	}
	type version struct {
		relative string
		digest   digest
	}
	changed, reported := map[place]bool{}, map[placeKey]bool{}
	for _, one := range []*side{s, s.other} {
		others, otherPaths := map[version]bool{}, map[string]bool{}
		for _, u := range one.other.unplanned {
			others[version{u.relative, u.digest}], otherPaths[u.relative] = true, true
		}
		for _, u := range one.unplanned {
			if others[version{u.relative, u.digest}] || reported[u.key()] {
				continue
			}
			change := "changes"
			if !otherPaths[u.relative] {
				change = map[*side]string{s: "is added", s.other: "is removed"}[one]
			}
			log.Warnf(planner.ChangeNotPlanned, u.name(), "The %s %s %s, and that is not planned; %s.",
				u.kind.noun, u.name(), change, u.kind.advice)
			changed[u.place], reported[u.key()] = true, true
		}
	}
	return changed
}
