package cli

import (
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/prose"
	"github.com/umpire/umpire/internal/refusal"
	umpirev1 "github.com/umpire/umpire/proto/umpire/v1"
)

func newForget() *cobra.Command {
	// After a lost reply, a retry would report that the subject was not there.
	server := &remote{dialOptions: []grpc.DialOption{grpc.WithDisableRetry()}}
	req := &umpirev1.ForgetSubjectRequest{}
	cmd := &cobra.Command{
		Use:   "forget SUBJECT",
		Short: "Remove a subject from the current state",
		Long: `Remove a subject from the current state, until it is decided again. Its records
stay. It needs the permission to decide.

Exit status:
  0  The subject is forgotten.
  1  The current state does not have the subject.
  2  A flag is wrong, or the server cannot be reached or refuses the call.` + busyHelp,
		Example: "  umpire history forget deployment/shop/web",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return fmt.Errorf("give one subject; see `%s --help`", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Subject = args[0]
			return oneLineError(forget(cmd, server, req))
		},
	}
	cmd.Flags().StringVar(&req.Kind, "kind", "",
		"only its split, placement, schedule or remedy; departure dismisses the emptied cluster SUBJECT")
	cmd.Flags().StringVar(&req.Cluster, "cluster", "", "with --kind remedy, only its actions on this cluster")
	server.addFlags(cmd, defaultServer, "the server's gRPC address")
	cmd.SetFlagErrorFunc(stateFlagError)
	return cmd
}

func forget(cmd *cobra.Command, server *remote, req *umpirev1.ForgetSubjectRequest) error {
	defer server.close()
	err := server.callState(
		cmd.Context(), umpirev1.StateService_ForgetSubject_FullMethodName, req, &umpirev1.ForgetSubjectResponse{})
	switch {
	case err == nil:
		_, err = fmt.Fprintln(cmd.OutOrStdout(), escape.Text("Forgot "+describeForgotten(req)+". Its records stay."))
		return err
	case isUnavailable(err):
		return fmt.Errorf("%w; the subject may or may not be forgotten, so run the command again", err)
	case refusal.From(err).Code == codes.NotFound:
		return failedError(escape.Text(refusal.From(err).Message))
	}
	return err
}

func describeForgotten(req *umpirev1.ForgetSubjectRequest) string {
	text := prose.Quote(req.GetSubject())
	if req.GetKind() != "" {
		text = "the " + req.GetKind() + " of " + text
	}
	if req.GetCluster() != "" {
		text += " for " + prose.Quote(req.GetCluster())
	}
	return text
}
