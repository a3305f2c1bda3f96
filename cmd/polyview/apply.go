package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
)

func extractCommand(screen *display) *cli.Command {
	var job orchestrator.Extract
	var splitter orchestrator.Splitter
	return &cli.Command{
		Name:      "extract",
		Usage:     "run source models over a corpus and store their soft labels",
		UsageText: "polyview extract --source dslim/bert-base-NER --input text.txt",
		Flags: slices.Concat([]cli.Flag{
			listFlag("source", "a trained tagger or parser, as a folder or Hugging Face name (`MODEL`)"),
			textFlag("input", &job.Input.Path, "the corpus `FILE`; any tags are ignored"),
			shardFlag(&job.Shard, "do part `I/N` of the work, beside other processes on the same store"),
		}, optionFlags(&job.Options, screen, "store", "device", "threads", "precision"), splittingFlags(&splitter), corpusFlags()),
		Action: func(c *cli.Context) error {
			job.Sources, job.SplitLike, job.KeepWhole = c.StringSlice("source"), splitter.SplitLike, keptWhole(c)
			if err := applyCorpusFlags(c, false, &job.Input, &job.SplitLike); err != nil {
				return err
			}
			return job.Run(c.Context)
		},
	}
}
