package dashboard

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/umpire/umpire/internal/decision"
)

// sources returns the text of the page, the scripts and the styles, by URL path.
func sources() map[string]string {
	texts := map[string]string{}
	for name, f := range newSite() {
		if ext := path.Ext(name); ext != ".svg" && ext != ".yaml" {
			texts[name] = string(f.content)
		}
	}
	return texts
}

func TestEveryKindHasADrawing(t *testing.T) {
	kinds := sources()["/assets/draw/kinds.js"]
	for _, name := range decision.RecordedNames() {
		entry := fmt.Sprintf("['%s', {route: '%s', draw: ", name, decision.FindRecorded(name).Route)
		if !strings.Contains(kinds, entry) {
			t.Errorf("assets/draw/kinds.js needs an entry that starts with %s", entry)
		}
	}
}

func TestSharedCodeNamesNoDecisionOrSystem(t *testing.T) {
	system := regexp.MustCompile(`(?i)karmada|kruise|kubeadmiral|sveltos`)
	for name, text := range sources() {
		if found := system.FindString(text); found != "" {
			t.Errorf("%s names the system %s", name, found)
		}
		for _, kind := range decision.All {
			named := strings.Contains(text, "'"+kind.Name+"'") || strings.Contains(text, kind.Route)
			if named && path.Dir(name) != "/assets/draw" {
				t.Errorf("%s names the decision %s; move that code to assets/draw", name, kind.Name)
			}
		}
	}
}

func TestNoFileBuildsMarkupOrStyleFromText(t *testing.T) {
	unsafe := regexp.MustCompile(`innerHTML|outerHTML|insertAdjacentHTML|document\.write|\beval\(|[ {]style[=:]`)
	for name, f := range newSite() {
		if found := unsafe.Find(f.content); found != nil {
			t.Errorf("%s uses %s", name, found)
		}
	}
}

func TestNoLineIsOver120Columns(t *testing.T) {
	for name, text := range sources() {
		for i, line := range strings.Split(text, "\n") {
			if columns := utf8.RuneCountInString(line); columns > 120 {
				t.Errorf("%s:%d has %d columns", name, i+1, columns)
			}
		}
	}
}
