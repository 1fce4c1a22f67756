// Skewless infers, fits, validates and runs feature pipelines. See "skewless help".
package main

import (
	"os"

	"github.com/skewless/skewless/internal/cli"
)

func main() { os.Exit(cli.Run(os.Args[1:])) }
