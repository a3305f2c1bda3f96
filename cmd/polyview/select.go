package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
)

func selectCommand(screen *display) *cli.Command {
	job := orchestrator.NewSelect("")
	job.Notify, job.Progress = screen.notify, screen.progress
	output := "-"
	return &cli.Command{
		Name:      "select",
		Usage:     "choose the sentences that are most worth labelling, and fill in the sources' labels",
		UsageText: "polyview select --task ner --source models/es --source models/en --unlabeled text.txt --output round1.xlsx",
		Flags: slices.Concat([]cli.Flag{
			taskFlag(&job.Task),
			sourceFlag(),
			listFlag("unlabeled", "text of the target language (`FILE`)"),
			listFlag("labeled", "sentences that are labelled already, to leave out and to learn from (`FILE`)"),
			&cli.IntFlag{Name: "count", Value: job.Count, Destination: &job.Count, Usage: "choose `N` sentences"},
			&cli.IntFlag{Name: "words", Destination: &job.Words, Usage: "with at most `N` words in all", DefaultText: "as many as random sentences have"},
			textFlag("output", &output, "the `FILE` to write; - is standard output"),
			textFlag("output-format", &job.Format, corpusFormats+" (default: by the extension of --output)"),
			boolFlag("dry-run", &job.DryRun, "check everything, print the expected time, and stop"),
			labelsFlag(), labelMapFlag(&job.LabelMap), reviewedFlag(),
		}, splittingFlags(&job.Splitter), corpusFlags(),
			settingFlags(append(settings.Of(&job.Learning), settings.Of(&job.Teaching)...).Named(
				"encoder", "start", "seed", "max-unlabeled", "max-unknown", "store", "device", "threads", "precision"))),
		Action: func(c *cli.Context) error {
			if err := readTransferLists(c, &job.Transfer); err != nil {
				return err
			}
			if strings.HasPrefix(job.Format, corpus.FormatEntities) {
				return usagef("a list of entities can't be corrected and read back, so --output-format must be %s", corpusFormats)
			}
			if err := cmp.Or(checkOutputName(job.Format, output), checkNotInput(output, slices.Concat(c.StringSlice("unlabeled"), c.StringSlice("labeled"), []string{job.Splitter.SplitLike.Path})...)); err != nil {
				return err
			}
			job.Format = corpus.OutputFormat(job.Format, uncompressedName(output))
			if job.DryRun {
				_, err := job.Run(c.Context, screen.aboveBar(os.Stdout))
				return err
			}
			var tags []string
			err := writeOutput(c.Context, output, bySelect, func(w io.Writer) (err error) {
				tags, err = job.Run(c.Context, screen.aboveBar(w))
				return err
			})
			if err != nil || job.Format != corpus.FormatLabelStudio {
				return err
			}
			return offerLabelStudioConfig(screen, output, job.Task, tags)
		},
	}
}

// offerLabelStudioConfig writes the labelling configuration beside the tasks, or shows it if it can't go there.
func offerLabelStudioConfig(screen *display, output string, task corpus.Task, tags []string) error {
	var names []string
	for _, tag := range tags {
		if task != corpus.NER {
			names = append(names, tag)
		} else if entityType, begins := strings.CutPrefix(tag, "B-"); begins {
			names = append(names, entityType)
		}
	}
	config, path := corpus.LabelStudioConfig(append(names, corpus.Open)), strings.TrimSuffix(output, filepath.Ext(output))+".xml"
	if _, err := os.Stat(path); err == nil || output == "-" || strings.HasPrefix(output, "/dev/") {
		screen.notify("Label Studio's labelling configuration:\n" + config)
		return nil
	}
	screen.notify("Label Studio's labelling configuration is in " + path)
	return os.WriteFile(path, []byte(config), 0o666)
}
