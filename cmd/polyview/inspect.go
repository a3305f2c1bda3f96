package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
)

func inspectCommand(screen *display) *cli.Command {
	var job orchestrator.Inspect
	var asJSON bool
	job.Progress = screen.progress
	return &cli.Command{
		Name:      "inspect",
		Usage:     "describe a model, a corpus or a soft-label store",
		ArgsUsage: "MODEL|FILE|STORE",
		UsageText: "polyview inspect dslim/bert-base-NER --labels PER,LOC,DATE\n" +
			"polyview inspect labelled.csv\npolyview inspect   # the default store",
		Flags: slices.Concat([]cli.Flag{
			listFlag("labels", "show how the model's labels map to this comma-separated `LIST`"),
			labelMapFlag(&job.LabelMap),
			boolFlag("json", &asJSON, "print one JSON object"),
		}, corpusFlags()),
		Action: func(c *cli.Context) error {
			job.Subject.Path, job.Labels = c.Args().First(), labelList(c)
			if err := applyCorpusFlags(c, true, &job.Subject); err != nil {
				return err
			}
			description, err := job.Run(c.Context)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(os.Stdout).Encode(description)
			}
			_, err = fmt.Println(description)
			return err
		},
	}
}

func pruneCommand(screen *display) *cli.Command {
	var job orchestrator.Prune
	return &cli.Command{
		Name:      "prune",
		Usage:     "remove sources' soft labels from a store",
		UsageText: "polyview prune --unused-for 720h\npolyview prune --source models/es",
		Flags: append(optionFlags(&job.Options, screen, "store"),
			listFlag("source", "remove this source, by the `NAME` or fingerprint that inspect shows"),
			&cli.DurationFlag{Name: "unused-for", Destination: &job.UnusedFor, Usage: "remove the sources that no job has used for this `DURATION`", DefaultText: "any"},
			boolFlag("all", &job.All, "remove every source"),
		),
		Action: func(c *cli.Context) error {
			job.Sources = c.StringSlice("source")
			_, err := job.Run()
			return err
		},
	}
}
