package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator/settings"
)

func flagError(c *cli.Context, err error, _ bool) error {
	return usagef("%v; see `%s --help`", err, c.Command.HelpName)
}

// checkArguments refuses what the flag parser would pass over in silence.
func checkArguments(c *cli.Context) error {
	if allowed := min(len(c.Command.ArgsUsage), 1); c.Args().Len() > allowed {
		return usagef("unexpected argument %q; each value follows a flag of its own", c.Args().Get(allowed))
	}
	var problems settings.Problems
	for _, flag := range c.Command.Flags {
		if generic, ok := flag.(*cli.GenericFlag); ok {
			value := generic.Value.(*single)
			problems.Require(value.uses <= 1 || value.lastCounts, "--%s is given more than once", generic.Name)
			problems.Add("--"+generic.Name, value.problem)
		}
	}
	return problems.Err()
}

// flagsFirst moves a command's own argument behind its flags, since the parser reads no flag after it.
func flagsFirst(app *cli.App, arguments []string) []string {
	if len(arguments) < 3 {
		return arguments
	}
	command := app.Command(arguments[1])
	if command == nil || command.ArgsUsage == "" {
		return arguments
	}
	for at := 2; at < len(arguments) && arguments[at] != "--"; at++ {
		argument := arguments[at]
		if argument == "-" || !strings.HasPrefix(argument, "-") {
			return slices.Concat(arguments[:at], arguments[at+1:], []string{argument})
		}
		if slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
			return slices.Contains(flag.Names(), strings.TrimLeft(argument, "-")) && flag.(cli.DocGenerationFlag).TakesValue()
		}) {
			at++
		}
	}
	return arguments
}
