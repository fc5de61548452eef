package repo

import "github.com/umpire/umpire/internal/notes"

// Reading a repository.
const (
	// helmChart means that a folder is a Helm chart, so it is not planned. Give the output of `helm template`.
	helmChart notes.Code = "HELM_CHART"
	// kustomizeFailed means that a kustomization cannot be built, so its objects are not planned.
	kustomizeFailed notes.Code = "KUSTOMIZE_FAILED"
	// notLocal means that a kustomization needs a remote base, a remote file, Helm or a plugin, so it is not built.
	notLocal notes.Code = "KUSTOMIZE_NOT_LOCAL"
	// overlaysConflict means that several kustomizations define one object differently. None of them is planned.
	overlaysConflict notes.Code = "OVERLAYS_CONFLICT"
	// notInKustomization means that a kustomization does not list some manifests of its own, so they are not planned.
	notInKustomization notes.Code = "NOT_IN_KUSTOMIZATION"
)
