// Command abi generates all that follows from the request and reply types of package core, and from the layout in
// package wire: the engine's dispatch, the TypeScript constants and types, and docs/abi.md.
//
// It reads their source and imports neither, so it runs even while the generated Go is stale.
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/skewless/skewless/internal/atomicfile"
)

const generatedGo = "protocol_generated.go"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: abi REPOSITORY")
	}
	files, err := generate(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := atomicfile.WriteFile(filepath.Join(os.Args[1], name), text); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns the text of each generated file, by its path in the repository.
func generate(root string) (map[string][]byte, error) {
	p, err := readProtocol(root)
	if err != nil {
		return nil, err
	}
	code, err := writeGo(p)
	if err != nil {
		return nil, err
	}
	page, err := writePage(p)
	if err != nil {
		return nil, err
	}
	return map[string][]byte{"core/" + generatedGo: code, "js/src/protocol.ts": writeTypeScript(p), "docs/abi.md": page}, nil
}
