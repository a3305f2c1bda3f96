package main

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
)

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
