package main

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

func flagError(c *cli.Context, err error, _ bool) error {
	return usagef("%v; see `%s --help`", err, c.Command.HelpName)
}

// checkArguments refuses what the flag parser would pass over in silence.
func checkArguments(c *cli.Context) error {
	if allowed := min(len(c.Command.ArgsUsage), 1); c.Args().Len() > allowed {
		return usagef("unexpected argument %q; each value follows a flag of its own", c.Args().Get(allowed))
	}
	for _, flag := range c.Command.Flags {
		if _, single := flag.(*cli.GenericFlag); single && c.Count(flag.Names()[0]) > 1 {
			return usagef("--%s is given more than once", flag.Names()[0])
		}
	}
	return nil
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
