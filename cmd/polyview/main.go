// Polyview trains and runs entity taggers, part-of-speech taggers and dependency parsers for languages with few labelled sentences.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

func main() {
	runtime.CollectEarly()
	os.Exit(run(os.Args))
}

func run(arguments []string) int {
	ctx, stop := untilSignalled()
	defer stop()

	screen := newDisplay(os.Stderr)
	app := newApp(screen)
	err := app.RunContext(ctx, flagsFirst(app, arguments))
	screen.clear()
	if err == nil {
		return 0
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	screen.notify("polyview: " + err.Error())
	if _, wrongUsage := errors.AsType[orchestrator.UsageError](err); wrongUsage {
		return 2
	}
	return 1
}

func newApp(screen *display) *cli.App {
	app := &cli.App{
		Name:    "polyview",
		Version: version(),
		Usage:   "train a tagger or parser for a language from other languages' models and a few labelled sentences",
		Commands: []*cli.Command{
			selectCommand(screen), transferCommand(screen), finetuneCommand(screen), adaptCommand(screen), extractCommand(screen), experimentCommand(screen),
			predictCommand(screen), serveCommand(screen), evalCommand(screen), exportCommand(screen), convertCommand(screen),
			inspectCommand(screen), pruneCommand(screen), setupCommand(), completionCommand(),
		},
		DisableSliceFlagSeparator: true, // file names may hold commas
		OnUsageError:              flagError,
		ExitErrHandler:            func(*cli.Context, error) {},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return usagef("there is no command %q; see `polyview --help`", c.Args().First())
			}
			return cli.ShowAppHelp(c)
		},
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.Before, command.HideHelpCommand = flagError, checkArguments, true
		command.CustomHelpTemplate = groupedHelp(command)
	}
	return app
}

// commit is set by the Makefile. Other builds have the version that Go gives the module.
var commit string

func version() string {
	build, _ := debug.ReadBuildInfo() // every module build has it
	return fmt.Sprintf("%s (%s, %s/%s, ONNX Runtime %s)", cmp.Or(commit, build.Main.Version), build.GoVersion, goruntime.GOOS, goruntime.GOARCH, runtime.Version)
}

var usagef = settings.Usagef
