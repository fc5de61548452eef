package cli

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/cmd/umpire/internal/repo"
	"github.com/umpire/umpire/cmd/umpire/internal/view"
	"github.com/umpire/umpire/internal/escape"
	"github.com/umpire/umpire/internal/planner/live"
	"github.com/umpire/umpire/internal/prose"
)

// planInput is the flags that say where the manifests are.
type planInput struct {
	files, base, exclude []string
	baseRev              string
	kubeconfig, context  string
}

func (o *planInput) addInputFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringArrayVarP(&o.files, "file", "f", nil,
		"a `PATH` of manifests: a file, a folder, or - for standard input; can be repeated")
	f.StringArrayVar(&o.base, "base", nil, "compare with the manifests at this `PATH`, from before the change")
	f.StringVar(&o.baseRev, "base-rev", "", "compare with the paths of -f as they are at this git `REVISION`")
	f.StringArrayVar(&o.exclude, "exclude", nil,
		"leave out the files and folders that match this `GLOB`, such as 'tests/**'; can be repeated")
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
	if err := o.checkBaseRev(cmd); err != nil {
		return err
	}
	in, err := repo.Read(cmd.Context(), repo.Options{
		Files: o.files, Base: o.base, BaseRev: o.baseRev, Exclude: o.exclude,
		Namespace: o.request.GetNamespace(), Stdin: cmd.InOrStdin(),
	})
	if problems, ok := errors.AsType[repo.Problems](err); ok {
		return errorOfLines(problems)
	}
	if err != nil {
		return err
	}
	o.request.Files, o.request.Base = in.Files, in.Base
	o.inputErrors, o.inputWarnings = in.Errors, in.Warnings
	if len(in.Unrelated) > 0 {
		// This is no warning, because --strict must not fail on such files.
		cmd.PrintErrln(escape.Text("Skipped, as not manifests: " + prose.List(in.Unrelated) + "."))
	}
	return nil
}

func (o *planOptions) checkBaseRev(cmd *cobra.Command) error {
	switch {
	case !cmd.Flags().Changed("base-rev"):
		return nil
	case o.baseRev == "":
		return errors.New("--base-rev needs a git revision, and it is empty")
	case len(o.files) == 0:
		return errors.New("--base-rev needs -f PATH, the manifests after the change")
	case slices.Contains(o.files, stdinPath):
		return errors.New("--base-rev cannot find standard input in git; give the old manifests with --base")
	case slices.ContainsFunc(o.base, func(path string) bool { return !slices.Contains(o.files, path) }):
		return errors.New("give --base or --base-rev; with --base-rev, --base only names a path of -f that git lacks")
	case !slices.ContainsFunc(o.files, func(path string) bool { return !slices.Contains(o.base, path) }):
		return errors.New("every path of -f is in --base too, so --base-rev has nothing to read")
	}
	return nil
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
	o.inputWarnings = append(o.inputWarnings, gaps.Warnings...)
	return err
}
