package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// bashScript completes commands and flags, and leaves values to the shell's own file completion.
const bashScript = `_polyview() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  if [[ $COMP_CWORD == 1 ]]; then
    choices="%s --help --version"
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
%s    esac
  fi
  COMPREPLY=()
  [[ -z $choices ]] || COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _polyview polyview
`

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in a shell",
		ArgsUsage: "bash|zsh|fish",
		UsageText: "source <(polyview completion bash)\nsource <(polyview completion zsh)\npolyview completion fish | source",
		Action: func(c *cli.Context) (err error) {
			var script string
			switch shell := c.Args().First(); shell {
			case "bash":
				script = bashCompletion(c.App)
			case "zsh":
				script = "(( $+functions[compdef] )) || { autoload -U compinit && compinit }\nautoload -U bashcompinit && bashcompinit\n" + bashCompletion(c.App)
			case "fish":
				script = fishCompletion(c.App)
			default:
				return usagef("name the shell: bash, zsh or fish")
			}
			_, err = fmt.Print(script)
			return err
		},
	}
}

func bashCompletion(app *cli.App) string {
	var commands []string
	var cases strings.Builder
	for _, command := range app.VisibleCommands() {
		commands = append(commands, command.Name)
		fmt.Fprintf(&cases, "      %s) choices=\"--%s\" ;;\n", command.Name, strings.Join(flagNames(command), " --"))
	}
	return fmt.Sprintf(bashScript, strings.Join(commands, " "), cases.String())
}

// fishCompletion stands in for the library's, which keeps fish from offering files.
func fishCompletion(app *cli.App) string {
	var script strings.Builder
	for _, command := range app.VisibleCommands() {
		fmt.Fprintf(&script, "complete -c polyview -f -n __fish_use_subcommand -a %s\n", command.Name)
		fmt.Fprintf(&script, "complete -c polyview -n '__fish_seen_subcommand_from %s' -l %s\n", command.Name, strings.Join(flagNames(command), " -l "))
	}
	return script.String()
}

func flagNames(command *cli.Command) []string {
	names := []string{"help"}
	for _, flag := range command.Flags {
		if name := flag.Names()[0]; name != "help" {
			names = append(names, name)
		}
	}
	return names
}
