package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/planner/live"
)

// planInput is the flags that say where the manifests are.
type planInput struct {
	files, base         []string
	kubeconfig, context string
}

func (o *planInput) addInputFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVarP(&o.files, "file", "f", nil,
		"a `PATH` of manifests: a file, a folder, or - for standard input; can be repeated")
	f.StringArrayVar(&o.base, "base", nil, "compare with the manifests at this `PATH`, from before the change")
	cobra.CheckErr(cmd.MarkFlagFilename("file", manifestExtensions...))
	cobra.CheckErr(cmd.MarkFlagFilename("base", manifestExtensions...))
	f.StringVar(&o.kubeconfig, "kubeconfig", "",
		"read the control plane of the kubeconfig at this `PATH`; -f is then a change to it")
	f.StringVar(&o.context, "context", "", "read the control plane of the kubeconfig context with this `NAME`")
}

func usesControlPlane(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("kubeconfig") || cmd.Flags().Changed("context")
}

// readManifests puts the files of -f and --base into the request.
func (o *planOptions) readManifests(cmd *cobra.Command) error {
	if err := o.checkPaths(cmd); err != nil {
		return err
	}
	reader := manifestReader{cmd: cmd, allowEmptyFolders: len(o.base) > 0}
	var err error
	o.request.Files, err = reader.read(o.files)
	if err != nil {
		return err
	}
	o.request.Base, err = reader.read(o.base)
	o.inputErrors = reader.errors
	return err
}

func (o *planOptions) checkPaths(cmd *cobra.Command) error {
	paths := slices.Concat(o.files, o.base)
	stdin := slices.Index(paths, stdinPath)
	switch {
	case len(o.files) == 0 && !usesControlPlane(cmd):
		return errors.New("give the manifests with -f PATH, or -f - for standard input, " +
			"or read a control plane with --context; `umpire plan --help` has examples")
	case len(o.files) == 0 && len(o.base) > 0:
		return errors.New("--base needs -f PATH, the manifests after the change")
	case stdin >= 0 && slices.Contains(paths[stdin+1:], stdinPath):
		return errors.New("- is given twice, but standard input can be read only once")
	case slices.Contains(paths, ""):
		return errors.New("-f and --base need a path, and one is empty")
	}
	return nil
}

// readControlPlane puts the live objects into the request.
func (o *planOptions) readControlPlane(cmd *cobra.Command, progress *view.Progress) error {
	// An empty value often comes from a script's unset variable. It must not select the current context.
	if cmd.Flags().Changed("kubeconfig") && o.kubeconfig == "" || cmd.Flags().Changed("context") && o.context == "" {
		return errors.New("--kubeconfig and --context need a value, and one is empty")
	}
	cluster, err := live.Open(o.kubeconfig, o.context, o.remote.timeout)
	if err != nil {
		return err
	}
	o.request.Namespace = cmp.Or(o.request.GetNamespace(), cluster.Namespace)
	gaps, err := cluster.Read(cmd.Context(), &o.request, progress.Report)
	o.inputErrors = append(o.inputErrors, gaps.Errors...)
	o.inputWarnings = gaps.Warnings
	return err
}
