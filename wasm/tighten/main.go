// Command tighten rewrites a module from Go's linker into a smaller and faster one that does the same.
//
//	tighten [-skip PASS,...] [-keep-names] [-sizes PACKAGE] IN.wasm OUT.wasm
//
// It knows the code and tables of one Go toolchain, the one that the Makefile pins, and fails on anything that
// it does not recognise. The input must have its name section. README.md says how to move to a new toolchain.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	skip := flag.String("skip", "", "leave out these passes, and those that need them")
	keepNames := flag.Bool("keep-names", false, "keep the functions' names, and so their order, as a profile needs")
	sizes := flag.String("sizes", "", "print the compressed size of each package, or of each function of this one; \"all\" names none")
	flag.Usage = usage
	flag.Parse()
	if flag.NArg() != 2 {
		usage()
	}

	skipped := strings.FieldsFunc(*skip, func(r rune) bool { return r == ',' })
	for _, name := range skipped {
		if !slices.ContainsFunc(passes, func(p pass) bool { return p.name == name }) {
			usage()
		}
	}
	if *keepNames {
		skipped = append(skipped, "arrange")
	}

	input, err := os.ReadFile(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	m := readModule(input)
	run(m, passesWithout(skipped))
	if *sizes != "" {
		printSizes(os.Stdout, m, *sizes)
	}
	if err := os.WriteFile(flag.Arg(1), m.write(*keepNames), 0o644); err != nil {
		log.Fatal(err)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: tighten [flags] IN.wasm OUT.wasm")
	flag.PrintDefaults()
	fmt.Fprintln(os.Stderr, "The passes:")
	for _, p := range passes {
		fmt.Fprintf(os.Stderr, "  %-12s %s\n", p.name, p.doc)
	}
	os.Exit(2)
}

// require stops at input that is not as expected: a guess could make a module that is quietly wrong.
// Its panic's traceback shows which pass was surprised.
func require(ok bool, what string) {
	if !ok {
		panic("tighten: expected " + what)
	}
}
