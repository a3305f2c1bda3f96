package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
)

func adaptCommand(screen *display) *cli.Command {
	job := orchestrator.NewAdapt()
	job.Notify, job.Progress = screen.notify, screen.progress
	return &cli.Command{
		Name:      "adapt",
		Usage:     "teach an encoder a language from its raw text alone",
		UsageText: "polyview adapt --unlabeled wolof.txt --out encoders/wo",
		Flags: slices.Concat([]cli.Flag{
			listFlag("unlabeled", "text of the language; any tags are ignored (`FILE`)"),
			textFlag("out", &job.Out, "write the encoder to `DIR`, which must be new or empty"),
			textFlag("encoder", &job.Encoder, "the pretrained `MODEL` to begin with, with its masked-word head (default: "+recipe.Small.Name+")"),
			textFlag("effort", &job.Effort, "quick, standard or best: the `LEVEL` sets how long it trains"),
			boolFlag("dry-run", &job.DryRun, "check everything, print the expected time and disk, and stop"),
			textFlag("language", &job.Language, "the language's `CODE` for the model card, such as wo"),
		}, settingFlags(settings.Of(&job.All).Named("adapt-steps", "max-unlabeled", "max-unknown", "device", "threads", "precision", "store", "engine", "save-every")),
			splittingFlags(&job.Splitter), corpusFlags()),
		Action: func(c *cli.Context) error {
			job.Unlabeled, job.Splitter.KeepWhole = filesAt(c.StringSlice("unlabeled")), keptWhole(c)
			if err := applyCorpusFlags(c, false, append(pointers(job.Unlabeled), &job.Splitter.SplitLike)...); err != nil {
				return err
			}
			estimate, err := job.Run(c.Context)
			if err == nil && job.DryRun {
				_, err = fmt.Println(estimate)
			}
			return err
		},
	}
}
