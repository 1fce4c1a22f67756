package test

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"
	"testing"
)

// surface walks all that a user can reach from a package's exported names.
type surface struct {
	t    *testing.T
	seen map[types.Type]bool
}

func (s *surface) walk(from string, t types.Type) {
	t = types.Unalias(t)
	if s.seen[t] {
		return
	}
	s.seen[t] = true
	switch t := t.(type) {
	case *types.Named:
		s.walkNamed(from, t)
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() {
				s.walk(from+"."+field.Name(), field.Type())
			}
		}
	case *types.Signature:
		s.walk(from, t.Params())
		s.walk(from, t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			s.walk(from, v.Type())
		}
	case interface{ Elem() types.Type }:
		s.walk(from, t.Elem())
	}
}

func (s *surface) walkNamed(from string, t *types.Named) {
	for argument := range t.TypeArgs().Types() {
		s.walk(from, argument)
	}
	pkg := t.Obj().Pkg()
	if pkg == nil || !strings.HasPrefix(pkg.Path(), module) {
		return
	}
	if strings.Contains(pkg.Path(), "/internal/") {
		s.t.Errorf("%s exposes %s", from, t)
		return
	}
	s.walk(from, t.Underlying())
	var receiver types.Type = t
	if !types.IsInterface(t) {
		receiver = types.NewPointer(t)
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			s.walk(from+"."+method.Obj().Name(), method.Type())
		}
	}
}

func TestTheGoHostExposesNoInternalType(t *testing.T) {
	exports := map[string]string{}
	for line := range strings.Lines(run(t, "..", "go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./host/collected")) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[path] = file
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	s := surface{t: t, seen: map[types.Type]bool{}}
	for _, path := range []string{"host", "host/dataset", "host/train", "host/collected", "core/batch", "core/fault"} {
		pkg, err := compiled.Import(module + "/" + path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				s.walk(path+"."+name, pkg.Scope().Lookup(name).Type())
			}
		}
	}
}
