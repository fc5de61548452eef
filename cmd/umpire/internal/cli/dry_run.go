package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/umpire/umpire/internal/decision"
	"github.com/umpire/umpire/internal/refusal"
)

var errNoDryRun = errors.New("is too old for a dry run")

func addDryRunFlag(cmd *cobra.Command, value *bool) {
	cmd.Flags().BoolVar(value, "dry-run", false,
		"with --server, do not record the call or change the server's current state")
}

// decide sends a decision or a plan. It wraps errNoDryRun if the server refuses the mark of a dry run.
func (r *remote) decide(ctx context.Context, method string, req decision.Request, reply proto.Message) error {
	err := r.call(ctx, method, req, reply)
	if err == nil || !req.GetDryRun() {
		return err
	}
	// A server names a field that it does not know by its number.
	path := fmt.Sprint("#", req.ProtoReflect().Descriptor().Fields().ByName("dry_run").Number())
	if slices.ContainsFunc(refusal.From(err).Fields, func(f refusal.Field) bool { return f.Path.String() == path }) {
		return fmt.Errorf("the server at %s %w; upgrade it, or leave out --server to decide locally", r.address, errNoDryRun)
	}
	return err
}
