package main

import (
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
)

func init() { cobra.EnableCommandSorting = false }

// rootCommand returns every command, in the order and the groups in which the help lists them.
func (c *cli) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               program + " [-C DIR] [--global] COMMAND [ARGUMENTS]",
		Short:             "keep a project's agent memory in sync, with every save recorded",
		Long:              overview,
		Args:              cobra.ArbitraryArgs, // find reports an unknown command
		PersistentPreRunE: c.enterDirectory,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.PersistentFlags().StringP("directory", "C", "", "run as if started in `DIR`")
	root.PersistentFlags().Bool("global", false, "work on your global notes, which every project sees")
	root.PersistentFlags().BoolP("help", "h", false, "show the help")
	root.SetOut(c.stdout)
	root.SetHelpTemplate(helpTemplate)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return usageError(err.Error()) })
	help := helpCommand()
	root.SetHelpCommand(help)

	addGroup(root, "Mount and sync", c.initCommand(), c.mountCommand(), c.unmountCommand(), c.loginCommand(), c.logoutCommand(), c.syncCommand(), c.statusCommand())
	addGroup(root, "Conflicts", c.conflictsCommand(), c.resolveCommand(), c.mergeFileCommand())
	addGroup(root, "History", c.logCommand(), c.showCommand(), c.diffCommand(), c.blameCommand(), c.sessionsCommand(), c.restoreCommand(), c.revertCommand())
	addGroup(root, "Agents and the page", c.setupCommand(), c.searchCommand(), c.indexCommand(), c.hookCommand(), c.mcpCommand(), c.pageCommand())
	addGroup(root, "Many vaults", c.linkCommand(), c.unlinkCommand(), c.projectsCommand(), c.cloneCommand(), c.detachCommand(), c.copyStoreCommand())
	addGroup(root, "Upkeep", c.doctorCommand(), c.configCommand(), c.importCommand(), c.keygenCommand(), c.gcCommand(), c.forgetCommand())
	addGroup(root, "About", c.versionCommand(), c.completionCommand(), c.manCommand(), help, c.completeCommand(), c.daemonCommand(), guardCommand(), relayCommand(), messengerCommand())
	return root
}

// addGroup makes a command that does not set Args take none, where cobra would let it take any.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		cmd.Flags().SortFlags = false
		if cmd.Args == nil {
			cmd.Args = takes(0, 0)
		}
		root.AddCommand(cmd)
	}
}

// find suggests only the nearest name. Cobra would list every one that is near, "gc" for any short word.
func find(root *cobra.Command, name string) (*cobra.Command, error) {
	suggestion, distance := "", 3
	for _, cmd := range root.Commands() {
		if cmd.Name() == name {
			return cmd, nil
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), cmd.Name()); d < distance && !cmd.Hidden {
			suggestion, distance = "; did you mean "+cmd.Name()+"?", d
		}
	}
	return nil, usagef("there is no command %q%s", name, suggestion)
}
