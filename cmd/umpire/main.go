// Command umpire serves, makes and previews the decisions of multi-cluster Kubernetes controllers.
package main

import (
	"os"

	"github.com/umpire/umpire/cmd/umpire/internal/cli"
)

func main() { os.Exit(cli.Main()) }
