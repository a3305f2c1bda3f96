package main

import (
	"cmp"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
)

const (
	corpusFormats = "columns, conllu, csv, xlsx, jsonl, label-studio or doccano"
	outputFormats = corpusFormats + "; or entities, for a row for each"
)

func predictCommand(screen *display) *cli.Command {
	var job orchestrator.Predict
	output := "-"
	return &cli.Command{
		Name:      "predict",
		Usage:     "tag or parse files",
		UsageText: "polyview predict --model models/gl --input text.txt --output tagged.txt",
		Flags: slices.Concat([]cli.Flag{
			textFlag("model", &job.Model, "a trained tagger or parser, as a folder or Hugging Face name (`MODEL`)"),
			listFlag("input", "a `FILE` to tag, or a folder of them; - is standard input"),
			textFlag("output", &output, "the `FILE` to write; - is standard output"),
			textFlag("output-format", &job.OutputFormat, outputFormats+"; or same, for the input's layout (default: by the extension of --output, or else same)"),
			boolFlag("keep-labels", &job.KeepLabels, "fill in only the labels that the input leaves open with ?"),
		}, modelFlags(&job.ModelOptions, screen), splittingFlags(&job.Splitter), corpusFlags()),
		Action: func(c *cli.Context) error {
			paths, err := filesUnder(c.StringSlice("input"), screen.notify)
			if err != nil {
				return err
			}
			job.Documents, job.KeepWhole = filesAt(paths), keptWhole(c)
			if err := applyCorpusFlags(c, job.SplitLike.Path == "", append(pointers(job.Documents), &job.SplitLike)...); err != nil {
				return err
			}
			readAsText(job.Documents, c.StringSlice("input"))
			if len(paths) == 1 && slices.Equal(paths, c.StringSlice("input")) {
				job.Input, job.Documents = job.Documents[0], nil
			}
			job.Sources, job.OutputName, job.Follow = c.StringSlice("source"), uncompressedName(output), isReadAsWritten(output)
			if err := checkOutputName(job.OutputFormat, output); err != nil {
				return err
			}
			if job.OutputFormat == "same" {
				if job.Documents != nil {
					return usagef("several files go into one output, so --output-format must be %s", corpusFormats)
				}
				job.OutputFormat, job.OutputName = "", ""
			}
			if err := checkNotInput(output, append(paths, job.SplitLike.Path)...); err != nil {
				return err
			}
			by := byPredict
			if job.KeepLabels {
				by = by.from(paths...)
			}
			var unread error
			err = writeOutput(c.Context, output, by, keepingPartial(&unread, func(w io.Writer) error { return job.Run(c.Context, screen.aboveBar(w)) }))
			return cmp.Or(err, unread)
		},
	}
}

func convertCommand(screen *display) *cli.Command {
	var job orchestrator.Convert
	job.Notify = screen.notify
	output := "-"
	return &cli.Command{
		Name:      "convert",
		Usage:     "write a corpus in another format, or split raw text, without a model",
		UsageText: "polyview convert --input text.txt --split-like labelled.csv --output words.conllu",
		Flags: slices.Concat([]cli.Flag{
			textFlag("input", &job.Input.Path, "the corpus `FILE`; - is standard input"),
			textFlag("output", &output, "the `FILE` to write; - is standard output"),
			textFlag("output-format", &job.OutputFormat, outputFormats+" (default: by the extension of --output, or else columns or conllu)"),
		}, splittingFlags(&job.Splitter), corpusFlags()),
		Action: func(c *cli.Context) error {
			if err := applyCorpusFlags(c, false, &job.Input, &job.SplitLike); err != nil {
				return err
			}
			if err := cmp.Or(checkOutputName(job.OutputFormat, output), checkNotInput(output, job.Input.Path, job.SplitLike.Path)); err != nil {
				return err
			}
			job.OutputName, job.KeepWhole = uncompressedName(output), keptWhole(c)
			return writeOutput(c.Context, output, byConvert.from(job.Input.Path), func(w io.Writer) error { return job.Run(c.Context, w) })
		},
	}
}
