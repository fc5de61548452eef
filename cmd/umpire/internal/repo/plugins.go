package repo

import (
	"encoding/json"
	"slices"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/yamldoc"
)

// pluginConfig configures a generator or a transformer. It has the fields in which the built-in ones name files.
type pluginConfig struct {
	types.TypeMeta
	types.KvPairSources
	Path           string   `json:"path"`
	Paths          []string `json:"paths"`
	TargetFilePath string   `json:"targetFilePath"`
	Replacements   []struct {
		Path string `json:"path"`
	} `json:"replacements"`
}

// includePlugins adds an entry of generators, transformers or validators: YAML, a file, or a folder of such files.
func (s *side) includePlugins(k *kustomization, entry string) {
	if isInline(entry) && !isRemote.MatchString(entry) {
		s.addPlugins(k, "", []byte(entry))
		return
	}
	knownFiles, knownFolders := len(k.reads), len(k.includes)
	s.include(k, entry)
	files := slices.Clone(k.reads[knownFiles:])
	for _, folder := range k.includes[knownFolders:] {
		for _, included := range folder.closure() {
			files = append(files, included.reads...)
			if included.editsFields() {
				k.refuse(notLocal, entry, "%s edits the configurations of plugins, so umpire cannot tell what they "+
					"would fetch; give the output of `kustomize build`", included.file.name())
			}
		}
	}
	for _, file := range files {
		data, _ := readRegular(file.resolved) // kustomize reports a file that cannot be read
		s.addPlugins(k, entry, data)
	}
}

// editsFields reports whether the kustomization can set any field of its resources.
func (k *kustomization) editsFields() bool {
	//nolint:staticcheck // repositories still use the deprecated fields
	return len(k.Patches)+len(k.PatchesJson6902)+len(k.PatchesStrategicMerge)+len(k.Replacements)+
		len(k.Transformers)+len(k.Configurations) > 0
}

func (s *side) addPlugins(k *kustomization, entry string, data []byte) {
	for document := range yamldoc.Read(data) {
		var config pluginConfig
		err := json.Unmarshal(document.JSON, &config)
		switch {
		case config.Kind != "" && config.APIVersion != konfig.BuiltinPluginApiVersion,
			config.Kind == "HelmChartInflationGenerator":
			k.refuse(notLocal, entry, "it needs the plugin %s, and umpire runs no plugins; "+
				"give the output of `kustomize build`", prose.Quote(config.Kind))
		case err != nil || config.Kind == "":
			k.refuse(kustomizeFailed, entry, "the configuration of a generator or a transformer is not valid")
		}
		files := slices.Concat(sourcesOf(config.KvPairSources), []string{config.Path, config.TargetFilePath})
		for _, replacement := range config.Replacements {
			files = append(files, replacement.Path)
		}
		for _, file := range slices.Concat(files, slices.DeleteFunc(config.Paths, isInline)) {
			s.addFile(k, file)
		}
	}
}
