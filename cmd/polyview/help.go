package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagGroups follow a command's own flags, which everyone needs.
var flagGroups = []struct{ title, names string }{
	{"LABELS", "labels label-map decode"},
	{"READING FILES", "format columns encoding tag-names split-like keep-whole keep-apostrophes max-unlabeled max-unknown"},
	{"THE MACHINE", "device threads precision store engine save-every"},
	{"TRAINING", "encoder start seed folds adapt-steps epochs refine-steps batch-size lr head-lr weight-decay freeze-layers"},
	{"THE PAPER'S METHODS", "method source-data rounds mu lambda-source lambda-target lambda-consensus consensus shared-attention " +
		"aggregator-lr aggregator-warmup aggregator-entropy ending first-pieces"},
}

// groupedHelp returns a command's help template. The library's own would sort the groups and their flags by name.
func groupedHelp(command *cli.Command) string {
	help := "NAME:\n   {{template \"helpNameTemplate\" .}}\n\nUSAGE:\n   {{template \"usageTemplate\" .}}\n"
	lines := make([]string, 1+len(flagGroups))
	for i, flag := range command.Flags {
		group := slices.IndexFunc(flagGroups, func(group struct{ title, names string }) bool {
			return slices.Contains(strings.Fields(group.names), flag.Names()[0])
		})
		lines[1+group] += fmt.Sprintf("   {{index .Flags %d}}\n", i)
	}
	help += "\nOPTIONS:\n" + lines[0] + "   --help, -h\tshow help\n"
	for i, group := range flagGroups {
		if lines[1+i] != "" {
			help += "\n" + group.title + ":\n" + lines[1+i]
		}
	}
	return help
}
