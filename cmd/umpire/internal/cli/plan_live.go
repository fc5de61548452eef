package cli

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/planner/live"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

// controlPlane is the flags that name a live control plane.
type controlPlane struct{ kubeconfig, context string }

func (c *controlPlane) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&c.kubeconfig, "kubeconfig", "", "read the control plane of the kubeconfig at this `PATH`; -f is then a change to it")
	cmd.Flags().StringVar(&c.context, "context", "", "read the control plane of the kubeconfig context with this `NAME`")
}

func (*controlPlane) given(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("kubeconfig") || cmd.Flags().Changed("context")
}

// read fills in the request's live objects, if a flag asks for them, and returns a warning for each gap in them.
func (c *controlPlane) read(cmd *cobra.Command, req *umpirev1.PlanRequest, timeout time.Duration, progress *view.Progress) (gaps live.Gaps, err error) {
	if !c.given(cmd) {
		return gaps, nil
	}
	// A script's unset variable must not mean whichever cluster is current.
	if cmd.Flags().Changed("kubeconfig") && c.kubeconfig == "" || cmd.Flags().Changed("context") && c.context == "" {
		return gaps, errors.New("--kubeconfig and --context need a value, and one is empty")
	}
	cluster, err := live.Open(c.kubeconfig, c.context, timeout)
	if err != nil {
		return gaps, err
	}
	req.Namespace = cmp.Or(req.GetNamespace(), cluster.Namespace)
	return cluster.Read(cmd.Context(), req, progress.Report)
}
