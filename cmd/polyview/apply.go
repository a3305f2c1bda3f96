package main

import (
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
)

func extractCommand(screen *display) *cli.Command {
	var job orchestrator.Extract
	return &cli.Command{
		Name:      "extract",
		Usage:     "run source models over a corpus and store their soft labels",
		UsageText: "polyview extract --source dslim/bert-base-NER --input text.txt",
		Flags: slices.Concat([]cli.Flag{
			listFlag("source", "a trained tagger or parser, as a folder or Hugging Face name (`MODEL`)"),
			textFlag("input", &job.Input.Path, "the corpus `FILE`; any tags are ignored"),
			textFlag("split-like", &job.SplitLike.Path, "split raw text as transfer does for the labelled sentences in `FILE`"),
			shardFlag(&job.Shard, "do part `I/N` of the work, beside other processes on the same store"),
		}, optionFlags(&job.Options, screen, "store", "device", "threads", "precision"), corpusFlags()),
		Action: func(c *cli.Context) error {
			job.Sources = c.StringSlice("source")
			if err := applyCorpusFlags(c, false, &job.Input, &job.SplitLike); err != nil {
				return err
			}
			return job.Run(c.Context)
		},
	}
}

func predictCommand(screen *display) *cli.Command {
	var job orchestrator.Predict
	output, format := "-", "same"
	return &cli.Command{
		Name:      "predict",
		Usage:     "tag or parse a file",
		UsageText: "polyview predict --model models/gl --input text.txt --output tagged.txt",
		Flags: slices.Concat([]cli.Flag{
			textFlag("model", &job.Model, "a trained tagger or parser, as a folder or Hugging Face name (`MODEL`)"),
			textFlag("input", &job.Input.Path, "the `FILE` to tag; - is standard input"),
			textFlag("output", &output, "the `FILE` to write; - is standard output"),
			textFlag("output-format", &format, "same as the input, or jsonl with confidences and entities"),
		}, modelFlags(&job.ModelOptions, screen), corpusFlags()),
		Action: func(c *cli.Context) error {
			if format != "same" && format != "jsonl" {
				return usagef("--output-format must be same or jsonl, not %q", format)
			}
			job.Sources, job.JSONL = c.StringSlice("source"), format == "jsonl"
			if err := applyCorpusFlags(c, true, &job.Input); err != nil {
				return err
			}
			return writeOutput(output, job.Input.Path, func(w io.Writer) error { return job.Run(c.Context, screen.aboveBar(w)) })
		},
	}
}
