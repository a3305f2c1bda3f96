package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/experiment"
)

func experimentCommand(screen *display) *cli.Command {
	var job experiment.Job
	var shard string
	var dryRun bool
	// The precision changes results, so it is the plan's to set.
	machineFlags := slices.DeleteFunc(runFlags(&job.Options, screen), func(flag cli.Flag) bool { return flag.Names()[0] == "precision" })
	job.Precision = ""
	return &cli.Command{
		Name:      "experiment",
		Usage:     "run a plan's grid of languages, methods, seeds and sizes, and sum it up in tables and a report",
		UsageText: "polyview experiment plan.yaml --out experiments/ner",
		ArgsUsage: "PLAN.yaml",
		Flags: append([]cli.Flag{
			textFlag("out", &job.Out, "work in `DIR`, which must be new or empty, or hold an experiment, whose finished runs are reused"),
			textFlag("shard", &shard, "do part `I/N` of the runs; the shards share --out, and the last to finish writes the tables"),
			boolFlag("dry-run", &dryRun, "check everything, print the runs with their expected time, and stop"),
			textFlag("store", &job.Store, "keep soft labels in `DIR` (default: store in --out)"),
		}, machineFlags...),
		Action: func(c *cli.Context) (err error) {
			if job.Plan = c.Args().First(); c.IsSet("shard") {
				if job.Shard, err = orchestrator.ParseShard(shard); err != nil {
					return err
				}
			}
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
