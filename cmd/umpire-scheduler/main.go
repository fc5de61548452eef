// Command umpire-scheduler schedules the Karmada bindings whose policy names it.
package main

import (
	"os"

	"github.com/umpire/umpire/cmd/umpire-scheduler/internal/app"
)

func main() { os.Exit(app.Main(os.Args[1:], os.Stdout, os.Stderr)) }
