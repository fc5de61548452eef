package repo

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/umpire/umpire/internal/manifest"
	"github.com/umpire/umpire/internal/notes"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/yamldoc"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// kustomization is a kustomization file, and what it refers to.
type kustomization struct {
	types.Kustomization
	folder, file place
	text         string
	// includes is the kustomizations that it lists, and reads the files.
	includes []*kustomization
	reads    []place
	// manifests is those of the files that hold whole objects.
	manifests []place
	// problem is the first reason why it must not be built.
	problem *umpirev1.Note
}

var fluxVersion = regexp.MustCompile(`(?m)^apiVersion: *["']?kustomize\.toolkit\.fluxcd\.io/`)

// isKustomizationFile is false for Flux's Kustomization object, which people save under the same name.
func isKustomizationFile(path string) bool {
	if !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) {
		return false
	}
	data, err := readRegular(path)
	return err == nil && !fluxVersion.Match(data)
}

func (s *side) addCandidate(folder, file place) {
	k := s.kustomizations[folder.resolved]
	if k == nil {
		k = s.load(folder, file)
	}
	if !slices.Contains(s.candidates, k) {
		s.candidates = append(s.candidates, k)
	}
}

// load reads a kustomization and all that it includes, without kustomize, which would fetch what is remote.
func (s *side) load(folder, file place) *kustomization {
	k := &kustomization{folder: folder, file: file}
	s.kustomizations[folder.resolved] = k
	data, err := readRegular(file.resolved)
	if err != nil {
		k.refuse(kustomizeFailed, "", "%s", err)
		return k
	}
	k.text, _ = yamldoc.Text(data) // Read reports a bad encoding
	k.problem = syntaxError(file, data)
	if k.problem != nil {
		return k
	}
	if err := k.Unmarshal([]byte(k.text)); err != nil {
		k.refuse(kustomizeFailed, "", "%s", innermost(err))
		return k
	}
	k.FixKustomization()
	if len(k.HelmCharts) > 0 {
		k.refuse(notLocal, "helmChart", "it has helmCharts, and umpire does not run Helm; "+
			"give the output of `kustomize build --enable-helm`")
	}
	for _, entry := range slices.Concat(k.Resources, k.Components) {
		s.include(k, entry)
	}
	k.manifests = slices.Clone(k.reads)
	for _, entry := range slices.Concat(k.Generators, k.Transformers, k.Validators) {
		s.includePlugins(k, entry)
	}
	for _, entry := range filesOf(&k.Kustomization) {
		s.addFile(k, entry)
	}
	return k
}

// syntaxError gives the first error in a file of YAML or JSON, or nil.
func syntaxError(file place, data []byte) *umpirev1.Note {
	for document := range yamldoc.Read(data) {
		if bad := document.Err; bad != nil {
			return notes.InFilef(manifest.Unreadable, file.name(), file.name(), bad.Line, "%s.", bad.Cause)
		}
	}
	return nil
}

// refuse records a problem, at the first line that holds the text near.
func (k *kustomization) refuse(code notes.Code, near, format string, args ...any) {
	if k.problem == nil {
		k.problem = k.notef(code, near, format, args...)
	}
}

func (k *kustomization) notef(code notes.Code, near, format string, args ...any) *umpirev1.Note {
	name := k.file.name()
	return notes.InFilef(code, name, name, k.lineOf(near), "cannot be built: %s.", fmt.Sprintf(format, args...))
}

func (k *kustomization) lineOf(text string) int {
	return 1 + strings.Count(k.text[:max(0, strings.Index(k.text, text))], "\n")
}

// filesOf lists the entries that name a file and never a folder.
//
//nolint:staticcheck // repositories still use the deprecated fields
func filesOf(k *types.Kustomization) []string {
	files := slices.Concat(k.Crds, k.Configurations, []string{k.OpenAPI["path"]})
	for _, patch := range slices.Concat(k.Patches, k.PatchesJson6902) {
		files = append(files, patch.Path)
	}
	for _, patch := range k.PatchesStrategicMerge {
		if !isInline(string(patch)) {
			files = append(files, string(patch))
		}
	}
	for _, replacement := range k.Replacements {
		files = append(files, replacement.Path)
	}
	for _, generator := range k.ConfigMapGenerator {
		files = append(files, sourcesOf(generator.KvPairSources)...)
	}
	for _, generator := range k.SecretGenerator {
		files = append(files, sourcesOf(generator.KvPairSources)...)
	}
	return files
}

func sourcesOf(generator types.KvPairSources) []string {
	files := append(slices.Clone(generator.EnvSources), generator.EnvSource)
	for _, source := range generator.FileSources {
		// An entry is a path, or KEY=PATH.
		if key, path, hasKey := strings.Cut(source, "="); hasKey && !isURL.MatchString(key) {
			source = path
		}
		files = append(files, source)
	}
	return files
}

// isInline reports whether an entry is YAML, where kustomize takes either that or a path.
func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.Contains(entry, ": ") && !isRemote.MatchString(entry) ||
		strings.HasPrefix(entry, "{")
}

var (
	// isURL matches a file that kustomize would download, and isRemote also a folder that it would clone.
	isURL    = regexp.MustCompile(`(?i)^[a-z][a-z0-9+.-]*://|^https?:`)
	isRemote = regexp.MustCompile(isURL.String() + `|^git::|^github\.com[/:]|^[a-z][a-z0-9-]*@[^/:]*[/:]`)
	// credentials matches the parts of a URL that may hold a token.
	credentials = regexp.MustCompile(`(://)[^/]*@|\?.*`)
)

func (k *kustomization) refuseRemote(entry string) {
	k.refuse(notLocal, entry, "%s is remote, and umpire fetches nothing; give the output of `kustomize build`, "+
		"copy it here with `kustomize localize`, or use --exclude", credentials.ReplaceAllString(entry, "$1"))
}

// locate finds what an entry names, and records that it is used.
func (s *side) locate(k *kustomization, entry string) (at place, isFolder, found bool) {
	path := entry
	if !filepath.IsAbs(entry) {
		path = filepath.Join(k.folder.resolved, entry)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		k.refuse(kustomizeFailed, entry, "it lists %s, which does not exist", prose.Quote(entry))
		return place{}, false, false
	}
	at = k.folder.root.placeOf(resolved)
	s.used[resolved] = true
	s.includedBy[at.key()] = k.folder.key()
	info, err := os.Stat(resolved)
	return at, err == nil && info.IsDir(), true
}

// include adds an entry that is a file or a kustomization's folder.
func (s *side) include(k *kustomization, entry string) {
	if isRemote.MatchString(entry) {
		k.refuseRemote(entry)
		return
	}
	folder, isFolder, _ := s.locate(k, entry)
	if !isFolder {
		s.addFile(k, entry)
		return
	}
	if included := s.kustomizations[folder.resolved]; included != nil {
		k.includes = append(k.includes, included)
		return
	}
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if path := filepath.Join(folder.resolved, name); exists(path) {
			k.includes = append(k.includes, s.load(folder, folder.root.placeOf(path)))
			return
		}
	}
	k.refuse(kustomizeFailed, entry, "it lists the folder %s, which has no kustomization.yaml", prose.Quote(entry))
}

func (s *side) addFile(k *kustomization, entry string) {
	if entry == "" {
		return
	}
	if isURL.MatchString(entry) {
		k.refuseRemote(entry)
		return
	}
	file, _, found := s.locate(k, entry)
	if !found {
		return
	}
	k.reads = append(k.reads, file)
	s.usedFolders[filepath.Dir(file.resolved)] = true
	if !isWithin(k.folder.resolved, file.resolved) {
		k.refuse(kustomizeFailed, entry, "it lists the file %s, which is outside its folder; give the output of "+
			"`kustomize build --load-restrictor LoadRestrictionsNone`", prose.Quote(entry))
	}
}

func isWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// closure lists the kustomization and all that it includes, once each.
func (k *kustomization) closure() []*kustomization {
	all, seen := []*kustomization{k}, map[*kustomization]bool{k: true}
	for i := 0; i < len(all); i++ {
		for _, included := range all[i].includes {
			if !seen[included] {
				seen[included] = true
				all = append(all, included)
			}
		}
	}
	return all
}

// mayHoldSecrets reports whether kustomize's messages about this kustomization could quote a Secret.
func (k *kustomization) mayHoldSecrets() bool {
	return yamldoc.MentionsSecret([]byte(k.text)) || slices.ContainsFunc(k.reads, func(file place) bool {
		data, _ := readRegular(file.resolved) // kustomize cannot quote what cannot be read
		return yamldoc.MentionsSecret(bytes.ReplaceAll(data, []byte{0}, nil))
	})
}
