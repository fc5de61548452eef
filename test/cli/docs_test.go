package cli_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/testkit"
)

var (
	update  = flag.Bool("update", false, "rewrite the output shown in the docs")
	console = regexp.MustCompile("(?s)```console\n(.*?)```")
	// A command runs to the end of its here-document, or else of its last continued line.
	command = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*<<'EOF'.*\n(?s:.*?)^EOF\n|(?:.*\\\n)*.*\n)`)
	link    = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
)

func pages(t *testing.T) []string {
	top, err := filepath.Glob(filepath.Join(testkit.Root(), "*.md"))
	testkit.Must(t, err)
	docs, err := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	testkit.Must(t, err)
	return append(top, docs...)
}

// TestDocs runs each command in a console block, and wants the output shown below it.
// A line "..." stands for any lines; JSON is compared without its spacing.
func TestDocs(t *testing.T) {
	for _, page := range pages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text, err := os.ReadFile(page)
			testkit.Must(t, err)
			server := testkit.Serve(t)
			local := strings.NewReplacer(
				"127.0.0.1:7600", server.GRPCAddr, "http://127.0.0.1:7601", server.URL, "bin/umpire", "umpire")
			rewritten := console.ReplaceAllStringFunc(string(text), func(block string) string {
				body := console.FindStringSubmatch(block)[1]
				fresh := "```console\n"
				shown := command.Split(body, -1)[1:]
				for i, m := range command.FindAllStringSubmatch(body, -1) {
					output := shown[i]
					t.Run(strings.Fields(m[1])[0], func(t *testing.T) { output = check(t, local.Replace(m[1]), shown[i]) })
					fresh += m[0] + output
				}
				return fresh + "```"
			})
			if *update {
				testkit.Must(t, os.WriteFile(page, []byte(rewritten), 0o644))
			}
		})
	}
}

// check runs one command, and returns the output to show for it.
func check(t *testing.T, script, shown string) string {
	if program := strings.Fields(script)[0]; program != "umpire" {
		testkit.Program(t, program)
	}
	result := shell(t, script)
	got := result.Out + result.Err
	pattern := strings.ReplaceAll(regexp.QuoteMeta(shown), "\\.\\.\\.\n", `(?:.*\n?)*`)
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(strings.TrimSpace(got)), "", "  ") == nil {
		got = indented.String() + "\n"
	}
	if shown != "" && regexp.MustCompile(`\A`+pattern+`\z`).MatchString(got) {
		return shown
	}
	if !*update || strings.Contains(shown, "...\n") {
		t.Errorf("$ %sprints:\n%s\nbut the page shows (run with -update to rewrite it):\n%s", script, got, shown)
		return shown
	}
	return got
}

func TestLinkedFilesExist(t *testing.T) {
	for _, page := range pages(t) {
		text, err := os.ReadFile(page)
		testkit.Must(t, err)
		for _, m := range link.FindAllSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), string(m[1]))); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			}
		}
	}
}
