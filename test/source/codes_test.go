package source_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the tables of docs/codes.md")

const (
	codeType      = "github.com/umpire/umpire/internal/notes.Code"
	codesPage     = root + "/docs/codes.md"
	releasedCodes = root + "/api/codes.txt"
	// pageMarker ends the part of the page that is written by hand.
	pageMarker = "<!-- go test ./test/source -update writes the rest from the comments in each codes.go. -->\n"
)

var (
	codeSpelling = regexp.MustCompile(`^"[A-Z][A-Z_]+"$`)
	codeComment  = regexp.MustCompile(`^\w+ means (?:that )?(.)(.*\.)$`)
	codeField    = regexp.MustCompile(`(Code|Reason)(\(\))?$`)
)

// code is a constant of the type notes.Code.
type code struct{ spelling, heading, meaning string }

func (m *module) isCode(t types.Type) bool { return t != nil && t.String() == codeType }

// codes reads each block of code constants. The block's comment is their heading.
func (m *module) codes(t *testing.T) []code {
	var found []code
	for _, file := range m.files {
		for _, declaration := range file.Decls {
			block, ok := declaration.(*ast.GenDecl)
			if !ok || block.Tok != token.CONST {
				continue
			}
			for _, spec := range block.Specs {
				if value, ok := spec.(*ast.ValueSpec); ok && m.isCode(m.types.Defs[value.Names[0]].Type()) {
					found = append(found, m.readCode(t, block, value))
				}
			}
		}
	}
	return found
}

func (m *module) readCode(t *testing.T, block *ast.GenDecl, spec *ast.ValueSpec) code {
	oneLine := func(comment *ast.CommentGroup) string { return strings.Join(strings.Fields(comment.Text()), " ") }
	c := code{
		spelling: constant.StringVal(m.types.Types[spec.Values[0]].Value),
		heading:  strings.TrimSuffix(oneLine(block.Doc), "."),
	}
	match := codeComment.FindStringSubmatch(oneLine(spec.Doc))
	if match == nil || c.heading == "" {
		t.Errorf(`%s: a code needs the comment "NAME means that ….", in a block with a heading`,
			m.positions.Position(spec.Pos()))
		return c
	}
	c.meaning = strings.ToUpper(match[1]) + match[2]
	return c
}

func TestThePageListsEveryCode(t *testing.T) {
	codes := load(t).codes(t)
	slices.SortStableFunc(codes, func(a, b code) int {
		return strings.Compare(a.heading+"\n"+a.spelling, b.heading+"\n"+b.spelling)
	})
	page, err := os.ReadFile(codesPage)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), pageMarker)
	var want strings.Builder
	want.WriteString(introduction + pageMarker)
	for i, c := range codes {
		if i == 0 || codes[i-1].heading != c.heading {
			fmt.Fprintf(&want, "\n## %s\n\n| code | meaning |\n|---|---|\n", c.heading)
		} else if codes[i-1].spelling == c.spelling {
			t.Errorf("%s is declared twice under %q", c.spelling, c.heading)
		}
		fmt.Fprintf(&want, "| `%s` | %s |\n", c.spelling, c.meaning)
	}
	if *update {
		if err := os.WriteFile(codesPage, []byte(want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(want.String(), string(page)); diff != "" {
		t.Errorf("docs/codes.md is out of date; run go test ./test/source -update\n%s", diff)
	}
}

func TestReleasedCodesKeepTheirSpelling(t *testing.T) {
	codes := load(t).codes(t)
	released, err := os.ReadFile(releasedCodes)
	if err != nil {
		t.Fatal(err)
	}
	for spelling := range strings.FieldsSeq(string(released)) {
		if !slices.ContainsFunc(codes, func(c code) bool { return c.spelling == spelling }) {
			t.Errorf("the released code %s is no longer declared", spelling)
		}
	}
}

func TestEveryCodeIsAConstant(t *testing.T) {
	m := load(t)
	for _, file := range m.files {
		ast.Inspect(file, func(node ast.Node) bool {
			if block, ok := node.(*ast.GenDecl); ok && block.Tok == token.CONST {
				return false
			}
			if m.spellsACode(node) {
				t.Errorf("%s: use a constant of the type notes.Code", m.positions.Position(node.Pos()))
			}
			return true
		})
	}
}

// spellsACode reports whether the node makes or compares a code without naming a code constant.
func (m *module) spellsACode(node ast.Node) bool {
	isField := func(e ast.Expr) bool { return codeField.MatchString(types.ExprString(e)) }
	isLiteral := func(e ast.Expr) bool { return codeSpelling.MatchString(types.ExprString(e)) }
	switch n := node.(type) {
	case *ast.BasicLit:
		return m.isCode(m.types.TypeOf(n)) && n.Value != `""`
	case *ast.Ident:
		declared, isConstant := m.types.Uses[n].(*types.Const)
		return isConstant && m.isCode(m.types.TypeOf(n)) && !m.isCode(declared.Type())
	case *ast.CallExpr:
		// A conversion may only pass on a code that a message already has.
		return m.types.Types[n.Fun].IsType() && m.isCode(m.types.TypeOf(n)) && !isField(n.Args[0])
	case *ast.KeyValueExpr:
		return isField(n.Key) && isLiteral(n.Value)
	case *ast.BinaryExpr:
		return isField(n.X) && isLiteral(n.Y) || n.Op == token.ADD && m.isCode(m.types.TypeOf(n))
	}
	return false
}
