package source_test

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"testing"
)

// The header of an if or a switch may declare what it then tests. Any other action belongs on a line of its own.
func TestNoHeaderHidesAnAction(t *testing.T) {
	m := load(t)
	for _, file := range slices.Concat(m.files, m.testFiles) {
		for node := range ast.Preorder(file) {
			hidden := false
			switch s := node.(type) {
			case *ast.IfStmt:
				hidden = s.Init != nil && !declaresPartOf(s.Init, s.Cond)
			case *ast.SwitchStmt:
				hidden = s.Init != nil && !declaresPartOf(s.Init, s.Tag) && !declaresPartOf(s.Init, s.Body)
			}
			if hidden {
				t.Errorf("%s: move the action out of this header", m.positions.Position(node.Pos()))
			}
		}
	}
}

// declaresPartOf reports whether the statement declares a variable that the test uses.
func declaresPartOf(statement ast.Stmt, test ast.Node) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE || test == nil {
		return false
	}
	for node := range ast.Preorder(test) {
		used, ok := node.(*ast.Ident)
		if ok && slices.ContainsFunc(assignment.Lhs, func(e ast.Expr) bool { return types.ExprString(e) == used.Name }) {
			return true
		}
	}
	return false
}
