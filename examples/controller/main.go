// The controller command runs the example controller against real clusters.
// Apply spread/crds.yaml to the hub first.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"github.com/umpire/umpire/client"
	"github.com/umpire/umpire/examples/controller/spread"
)

func main() {
	hub := flag.String("hub", "", "the hub's kubeconfig context (required)")
	server := flag.String("umpire", "", "the gRPC address of an umpire server (default: decide in process)")
	flag.Parse()
	if err := run(*hub, flag.Args(), *server); err != nil {
		fmt.Fprintln(os.Stderr, "controller:", err)
		os.Exit(1)
	}
}

func run(hubContext string, memberContexts []string, server string) error {
	if hubContext == "" || len(memberContexts) == 0 {
		return errors.New("usage: controller [-umpire ADDRESS] -hub CONTEXT MEMBER_CONTEXT [MEMBER_CONTEXT]")
	}
	log.SetLogger(logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil)))
	hub, err := config.GetConfigWithContext(hubContext)
	if err != nil {
		return err
	}
	members := map[string]*rest.Config{}
	for _, name := range memberContexts {
		members[name], err = config.GetConfigWithContext(name)
		if err != nil {
			return err
		}
	}
	umpire := client.InProcess()
	if server != "" {
		umpire, err = client.New(server, client.WithFallback())
		if err != nil {
			return err
		}
	}
	defer umpire.Close()
	return spread.Run(signals.SetupSignalHandler(), umpire, hub, members)
}
