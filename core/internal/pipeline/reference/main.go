// Command reference writes the operators' reference page and the pipeline file's JSON Schema, from the registry.
// Run it at the root of the repository.
package main

import (
	"io/fs"
	"log"
	"os"

	"github.com/skewless/skewless/internal/atomicfile"

	"github.com/skewless/skewless/internal/json"
)

// generate returns the contents of each file, by its path from the root.
func generate(root fs.FS) (map[string]string, error) {
	page, err := operatorsPage(root)
	return map[string]string{"docs/operators.md": page, "docs/pipeline.schema.json": json.Indent(pipelineSchema())}, err
}

func main() {
	files, err := generate(os.DirFS("."))
	if err != nil {
		log.Fatal(err)
	}
	for path, text := range files {
		if err := atomicfile.WriteFile(path, []byte(text)); err != nil {
			log.Fatal(err)
		}
	}
}
