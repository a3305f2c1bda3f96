package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
)

func evalCommand(screen *display) *cli.Command {
	var job orchestrator.Evaluate
	var asJSON bool
	var report string
	return &cli.Command{
		Name:      "eval",
		Usage:     "score predictions or a model against gold tags, compare two, and list the errors",
		UsageText: "polyview eval --task ner --gold test.txt --model models/gl --report errors.html",
		Flags: slices.Concat([]cli.Flag{
			taskFlag(&job.Task),
			textFlag("gold", &job.Gold.Path, "the `FILE` with the right tags; alone, it has gold and predicted tags in its last two columns"),
			listFlag("pred", "a `FILE` with predicted tags; two of --pred and --model are compared"),
			listFlag("model", "a `MODEL` to tag the gold file's words with or, for ud, its raw text"),
			boolFlag("strict", &job.Strict, "count only entities that open with B-"),
			boolFlag("json", &asJSON, "print one JSON object"),
			textFlag("report", &report, "write a page with examples and every error to this HTML `FILE`"),
			reviewedFlag(),
		}, modelFlags(&job.ModelOptions, screen), corpusFlags()),
		Action: func(c *cli.Context) error {
			job.Sources = c.StringSlice("source")
			if err := nameSystems(&job, c.StringSlice("pred"), c.StringSlice("model")); err != nil {
				return err
			}
			if err := applyCorpusFlags(c, true, &job.Gold, &job.Predicted, &job.SecondPredicted); err != nil {
				return err
			}
			analysis, err := analyze(c.Context, job, report)
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(os.Stdout).Encode(analysis)
			}
			_, err = fmt.Println(analysis)
			return err
		},
	}
}

// nameSystems puts the files before the models.
func nameSystems(job *orchestrator.Evaluate, files, models []string) error {
	if len(files)+len(models) > 2 {
		return usagef("eval compares two systems at the most; give fewer of --pred and --model")
	}
	if slices.Contains(slices.Concat(files, models), "") {
		return usagef("--pred or --model is empty; name a file or a model")
	}
	var paths, names [2]string
	copy(paths[:], files)
	copy(names[len(files):], models)
	job.Predicted.Path, job.SecondPredicted.Path = paths[0], paths[1]
	job.Model, job.SecondModel = names[0], names[1]
	return nil
}

// analyze opens the report first, so that a wrong path costs no tagging.
func analyze(ctx context.Context, job orchestrator.Evaluate, report string) (analysis orchestrator.Analysis, err error) {
	if report == "" {
		return job.Analyze(ctx, nil)
	}
	if report == "-" {
		return analysis, usagef("--report needs a file, since the scores go to standard output")
	}
	if err := cmp.Or(checkOutputName("HTML", report), checkNotInput(report, "-", job.Gold.Path, job.Predicted.Path, job.SecondPredicted.Path, job.LabelMap)); err != nil {
		return analysis, err
	}
	err = writeOutput(ctx, report, byEval, func(page io.Writer) (err error) {
		analysis, err = job.Analyze(ctx, page)
		return err
	})
	return analysis, err
}
