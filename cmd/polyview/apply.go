package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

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

func evalCommand(screen *display) *cli.Command {
	var job orchestrator.Evaluate
	var asJSON bool
	return &cli.Command{
		Name:      "eval",
		Usage:     "score predictions or a model against gold tags",
		UsageText: "polyview eval --task ner --gold test.txt --model models/gl",
		Flags: slices.Concat([]cli.Flag{
			textFlag("task", &job.Task, "ner, pos or dep"),
			textFlag("gold", &job.Gold.Path, "the `FILE` with the right tags; alone, it has gold and predicted tags in its last two columns"),
			textFlag("pred", &job.Predicted.Path, "the `FILE` with the predicted tags"),
			textFlag("model", &job.Model, "the `MODEL` to tag the gold file's words with"),
			boolFlag("strict", &job.Strict, "count only entities that open with B-"),
			boolFlag("json", &asJSON, "print one JSON object"),
		}, modelFlags(&job.ModelOptions, screen), corpusFlags()),
		Action: func(c *cli.Context) error {
			job.Sources = c.StringSlice("source")
			if err := applyCorpusFlags(c, true, &job.Gold, &job.Predicted); err != nil {
				return err
			}
			scores, err := job.Run(c.Context)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(os.Stdout).Encode(scores)
			}
			_, err = fmt.Println(strings.TrimRight(scores.String(), "\n"))
			return err
		},
	}
}
