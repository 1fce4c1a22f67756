package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

const modulePath = "github.com/skewless/skewless/"

// source reads the packages of the repository as they are needed.
type source struct {
	root     string
	fileSet  *token.FileSet
	packages map[string]*sourcePackage
	resolved map[string]*namedType // Its key is a directory and a name.
}

// sourcePackage is the syntax of one package, less its tests and its generated file.
type sourcePackage struct {
	files     []*ast.File
	types     map[string]declaration
	functions []*ast.FuncDecl
}

// declaration is a type as it is written.
type declaration struct {
	spec *ast.TypeSpec
	doc  *ast.CommentGroup
	file *ast.File
	dir  string
}

func (s *source) load(dir string) (*sourcePackage, error) {
	if known := s.packages[dir]; known != nil {
		return known, nil
	}
	names, err := filepath.Glob(filepath.Join(s.root, dir, "*.go"))
	if err != nil {
		return nil, err
	}
	p := &sourcePackage{types: map[string]declaration{}}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") || filepath.Base(name) == generatedGo {
			continue
		}
		file, err := parser.ParseFile(s.fileSet, name, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		p.add(file, dir)
	}
	s.packages[dir] = p
	return p, nil
}

func (p *sourcePackage) add(file *ast.File, dir string) {
	p.files = append(p.files, file)
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			p.functions = append(p.functions, decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					p.types[spec.Name.Name] = declaration{spec: spec, doc: firstComment(spec.Doc, decl.Doc), file: file, dir: dir}
				}
			}
		}
	}
}

func firstComment(groups ...*ast.CommentGroup) *ast.CommentGroup {
	for _, group := range groups {
		if group != nil {
			return group
		}
	}
	return nil
}

// importedDir returns the directory of the package that a file calls by that name.
func importedDir(file *ast.File, name string) string {
	for _, imported := range file.Imports {
		full, _ := strconv.Unquote(imported.Path.Value)
		if path.Base(full) == name {
			return strings.TrimPrefix(full, modulePath)
		}
	}
	return ""
}

// constant is a number that crosses the boundary.
type constant struct{ Name, Value, Doc string }

// constants returns the block of constants that starts with that name, each under its name for other languages.
func (s *source) constants(dir, first, prefix string) ([]constant, error) {
	p, err := s.load(dir)
	if err != nil {
		return nil, err
	}
	// Imports are not resolved, and the errors that follow from that do not touch these constants.
	config := types.Config{IgnoreFuncBodies: true, Error: func(error) {}}
	checked, _ := config.Check(dir, s.fileSet, p.files, nil)
	var found []constant
	for _, spec := range p.constantBlock(first) {
		value := spec.(*ast.ValueSpec)
		name := value.Names[0].Name
		found = append(found, constant{
			Name:  prefix + upperSnake(name),
			Value: checked.Scope().Lookup(name).(*types.Const).Val().String(),
			Doc:   prose(firstComment(value.Comment, value.Doc)),
		})
	}
	return found, nil
}

func (p *sourcePackage) constantBlock(first string) []ast.Spec {
	for _, file := range p.files {
		for _, decl := range file.Decls {
			block, ok := decl.(*ast.GenDecl)
			if ok && block.Tok == token.CONST && block.Specs[0].(*ast.ValueSpec).Names[0].Name == first {
				return block.Specs
			}
		}
	}
	return nil
}

// words returns where each field of a struct of package wire starts, in words, and then the struct's size.
func (s *source) words(name string) ([]constant, error) {
	p, err := s.load("internal/wire")
	if err != nil {
		return nil, err
	}
	var found []constant
	at := 0
	for _, field := range p.types[name].spec.Type.(*ast.StructType).Fields.List {
		found = append(found, constant{Name: upperSnake(name + field.Names[0].Name), Value: strconv.Itoa(at), Doc: prose(field.Comment)})
		at++
		if types.ExprString(field.Type) == "Range" {
			at++
		}
	}
	return append(found, constant{Name: upperSnake(name + "Words"), Value: strconv.Itoa(at), Doc: "This is no word of its own, but the number of words above."}), nil
}
