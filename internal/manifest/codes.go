package manifest

import "github.com/umpire/umpire/internal/notes"

// Reading manifests.
const (
	// Unreadable means that a file or a document is not valid YAML or JSON, or is an unrendered template.
	Unreadable notes.Code = "UNREADABLE"
	// duplicateKey means that a YAML mapping has one key twice. The last value is used.
	duplicateKey notes.Code = "DUPLICATE_KEY"
	// duplicateObject means that two documents define the same object. The last one is used.
	duplicateObject notes.Code = "DUPLICATE_OBJECT"
	// noName means that an object has only generateName, so it is not planned.
	noName notes.Code = "NO_NAME"
)
