// Plain is a linter. It refuses a statement that hides in the head of an if or a switch: all that may
// stand there is one declaration, of something that the condition tests.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"slices"
)

func main() {
	status := 0
	for _, path := range os.Args[1:] {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			log.Fatal(err)
		}
		for _, statement := range hiddenStatements(file) {
			fmt.Printf("%s: put this statement on a line of its own\n", files.Position(statement.Pos()))
			status = 1
		}
	}
	os.Exit(status)
}

func hiddenStatements(file *ast.File) (hidden []ast.Stmt) {
	for node := range ast.Preorder(file) {
		head, condition := headOf(node)
		if head != nil && !isTestedBy(head, condition) {
			hidden = append(hidden, head)
		}
	}
	return hidden
}

// headOf returns the statement before the condition of an if or a switch, and the parts of that condition.
func headOf(node ast.Node) (head ast.Stmt, condition []ast.Node) {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init, []ast.Node{node.Cond}
	case *ast.TypeSwitchStmt:
		return node.Init, []ast.Node{node.Assign}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			return node.Init, []ast.Node{node.Tag}
		}
		for _, clause := range node.Body.List {
			for _, test := range clause.(*ast.CaseClause).List {
				condition = append(condition, test)
			}
		}
		return node.Init, condition
	}
	return nil, nil
}

// isTestedBy reports whether head declares the results of one expression, and the condition names one of them.
func isTestedBy(head ast.Stmt, condition []ast.Node) bool {
	declaration, ok := head.(*ast.AssignStmt)
	if !ok || declaration.Tok != token.DEFINE || len(declaration.Rhs) > 1 {
		return false
	}
	var declared []string
	for _, name := range declaration.Lhs {
		declared = append(declared, name.(*ast.Ident).Name)
	}
	for _, part := range condition {
		for node := range ast.Preorder(part) {
			if name, ok := node.(*ast.Ident); ok && slices.Contains(declared, name.Name) {
				return true
			}
		}
	}
	return false
}
