package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator/experiment"
)

func experimentCommand(screen *display) *cli.Command {
	var job experiment.Job
	var dryRun bool
	return &cli.Command{
		Name:      "experiment",
		Usage:     "run a plan's grid of languages, methods, seeds and sizes, and sum it up in tables and a report",
		UsageText: "polyview experiment plan.yaml --out experiments/ner",
		ArgsUsage: "PLAN.yaml",
		Flags: append([]cli.Flag{
			textFlag("out", &job.Out, "work in `DIR`, which must be new or empty, or hold an experiment, whose finished runs are reused"),
			shardFlag(&job.Shard, "do part `I/N` of the runs; the shards share --out, and the last to finish writes the tables"),
			boolFlag("dry-run", &dryRun, "check everything, print the runs with their expected time, and stop"),
			textFlag("store", &job.Store, "keep soft labels in `DIR` (default: store in --out)"),
		}, optionFlags(&job.Options, screen, "device", "threads")...),
		Action: func(c *cli.Context) error {
			job.Plan = c.Args().First()
			if dryRun {
				preview, err := job.DryRun(c.Context)
				if err == nil {
					_, err = fmt.Print(preview)
				}
				return err
			}
			results, err := job.Run(c.Context)
			if results != nil {
				_, printErr := fmt.Print(results.Text())
				err = errors.Join(err, printErr)
			}
			return err
		},
	}
}
