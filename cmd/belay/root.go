package main

import "github.com/spf13/cobra"

// root returns the tree of commands. A new command is one more entry here.
func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false // help lists them in the order of use
	root := parent("belay", "Plan, apply and verify files, services, Kubernetes objects and AWS stacks")
	root.Long = `belay reads a bundle, shows what would change, changes it, and proves that the
result works. A run that fails is undone.

BUNDLE is a folder with belay.yaml, belay.cue or belay.json, one such file,
Kubernetes manifests ("-" for standard input), or a CloudFormation template.
It defaults to the current folder.

Exit codes: 0 success, 1 failed or not ready, 2 changes or drift (when asked),
3 bad input, 4 refused, 5 state locked, 130 interrupted.`
	root.Example = `  belay init hello     # write a starter bundle
  belay plan hello     # see what would change
  belay apply hello    # change it, and verify`
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetIn(a.in)
	root.SetOut(a.out)
	root.SetErr(a.err)
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print one JSON document on standard output, on failure too")

	group(root, "Write a bundle:", a.initCommand(), a.validateCommand(), a.graphCommand(), a.renderCommand(), a.schemaCommand())
	group(root, "Change things:", a.planCommand(), a.showCommand(), a.applyCommand(), a.destroyCommand(), a.revertCommand())
	group(root, "Look at what is installed:", a.statusCommand(), a.driftCommand(), a.outputCommand(),
		a.historyCommand(), a.logsCommand(), a.readyCommand(), a.stateCommand())
	group(root, "Extend belay:", a.handlerCommand(), a.policyCommand())
	root.AddCommand(a.versionCommand())

	root.Version = version()
	root.SetVersionTemplate("belay {{.Version}}\n")
	root.Flags().Bool("version", false, "print belay's version")
	a.installHelp(root)
	return root
}

func group(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// parent returns a command that only holds others.
func parent(name, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  noUnknownCommand,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(children...)
	return cmd
}
