package main

import (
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
		UsageText: "polyview select --task ner --source models/es --source models/en --unlabeled text.txt --output to-label.csv",
		Flags: slices.Concat([]cli.Flag{
			textFlag("task", &job.Task, "ner, pos or dep"),
			sourceFlag(),
			listFlag("unlabeled", "text of the target language (`FILE`)"),
			listFlag("labeled", "sentences that are labelled already, to leave out and to learn from (`FILE`)"),
			&cli.IntFlag{Name: "count", Value: job.Count, Destination: &job.Count, Usage: "choose `N` sentences"},
			&cli.IntFlag{Name: "words", Destination: &job.Words, Usage: "with at most `N` words in all", DefaultText: "as many as random sentences have"},
			textFlag("output", &output, "the `FILE` to write; - is standard output"),
			textFlag("output-format", &job.Format, outputFormats+" (default: by the extension of --output)"),
			labelsFlag(), labelMapFlag(&job.LabelMap), reviewedFlag(),
		}, splittingFlags(&job.Splitter), corpusFlags(),
			settingFlags(append(settings.Of(&job.Learning), settings.Of(&job.Teaching)...).Named(
				"encoder", "start", "seed", "max-unlabeled", "max-unknown", "store", "device", "threads", "precision"))),
		Action: func(c *cli.Context) error {
			if err := readTransferLists(c, &job.Transfer); err != nil {
				return err
			}
			// A file of that name may hold hours of somebody's corrections.
			if info, err := os.Stat(output); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !strings.HasPrefix(output, "/dev/") {
				return usagef("%s exists, and may hold labels; remove it, or choose another --output", output)
			}
			job.Format = corpus.OutputFormat(job.Format, uncompressedName(output))
			var tags []string
			err := writeOutput(output, "", func(w io.Writer) (err error) {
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
