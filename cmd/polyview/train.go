package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/source"
)

func transferCommand(screen *display) *cli.Command {
	job := orchestrator.NewTransfer("")
	return &cli.Command{
		Name:  "transfer",
		Usage: "train a tagger or parser from source models, a few labelled sentences and unlabelled text",
		UsageText: "polyview transfer --task ner --source dslim/bert-base-NER --source models/es \\\n" +
			"   --labeled labelled.txt --unlabeled text.txt --test test.txt --out models/gl",
		Flags: slices.Concat([]cli.Flag{
			taskFlag(&job.Task),
			sourceFlag(),
			listFlag("labeled", "labelled sentences of the target language (`FILE`)"),
			listFlag("unlabeled", "text of the target language; any tags are ignored (`FILE`)"),
			listFlag("word-list", "a file with a word or phrase of one type on each line, as `TYPE=FILE`; it teaches where it matches"),
			textFlag("method", &job.Method, fmt.Sprintf("the paper's sub, sent or lang, or a baseline: one of %v", slices.DeleteFunc(orchestrator.Methods(), orchestrator.Method.IsOracle))),
			listFlag("source-data", "a source's own training `FILE`, for soft-sim, umm, self-training and tri-training"),
			labelMapFlag(&job.LabelMap),
		}, trainingFlags(&job.Training, screen), splittingFlags(&job.Splitter), settingFlags(settings.Of(&job.Teaching))),
		Action: func(c *cli.Context) error {
			if err := readTransferLists(c, &job); err != nil {
				return err
			}
			return train(c, job.Run, job.DryRun)
		},
	}
}

// readTransferLists gives a job the flags that may be repeated, and says how each of its files is read.
func readTransferLists(c *cli.Context, job *orchestrator.Transfer) error {
	job.Sources, job.Labels, job.Splitter.KeepWhole = c.StringSlice("source"), labelList(c), keptWhole(c)
	job.Labeled, job.Unlabeled = filesAt(c.StringSlice("labeled")), filesAt(c.StringSlice("unlabeled"))
	job.SourceData = filesAt(c.StringSlice("source-data"))
	job.SourceFiles = filesAt(slices.DeleteFunc(slices.Clone(job.Sources), func(name string) bool { return !source.IsFile(name) }))
	var lists []*corpus.File
	job.WordLists = make([]orchestrator.WordList, len(c.StringSlice("word-list")))
	for i, given := range c.StringSlice("word-list") {
		job.WordLists[i].Type, job.WordLists[i].File.Path, _ = strings.Cut(given, "=")
		lists = append(lists, &job.WordLists[i].File)
	}
	files := slices.Concat(lists, pointers(job.Labeled), pointers(job.Unlabeled), pointers(job.SourceData), pointers(job.SourceFiles))
	return applyCorpusFlags(c, false, append(files, &job.Dev, &job.Test, &job.Splitter.SplitLike)...)
}

func taskFlag(task *corpus.Task) cli.Flag {
	return textFlag("task", task, "ner, pos, dep, or ud for all the columns of CoNLL-U")
}

func sourceFlag() cli.Flag {
	return listFlag("source", "a trained tagger or parser, as a folder or Hugging Face name, or a file of any system's predictions (`MODEL`)")
}

func labelsFlag() cli.Flag {
	return listFlag("labels", "the model's labels or entity types, as a comma-separated `LIST`")
}

func finetuneCommand(screen *display) *cli.Command {
	job := orchestrator.NewFinetune("")
	return &cli.Command{
		Name:      "finetune",
		Usage:     "train a tagger or parser on labelled sentences alone, such as a source model",
		UsageText: "polyview finetune --task pos --train en_ewt-ud-train.conllu --out models/en",
		Flags:     append([]cli.Flag{taskFlag(&job.Task), listFlag("train", "labelled sentences (`FILE`)")}, trainingFlags(&job.Training, screen)...),
		Action: func(c *cli.Context) error {
			job.Train, job.Labels = filesAt(c.StringSlice("train")), labelList(c)
			if err := applyCorpusFlags(c, false, append(pointers(job.Train), &job.Dev, &job.Test)...); err != nil {
				return err
			}
			return train(c, job.Run, job.DryRun)
		},
	}
}

func trainingFlags(job *orchestrator.Training, screen *display) []cli.Flag {
	job.Notify, job.Progress = screen.notify, screen.progress
	return slices.Concat([]cli.Flag{
		textFlag("out", &job.Out, "write the model to `DIR`, which must be new or empty, or hold this run, which then continues"),
		boolFlag("dry-run", &job.DryRun, "check everything, print the stages and the expected time and disk, and stop"),
		textFlag("dev", &job.Dev.Path, "keep the epoch that does best on this `FILE`"),
		textFlag("test", &job.Test.Path, "score this `FILE` at the end"),
		textFlag("language", &job.Language, "the language's `CODE` for the model card, such as gl"),
		labelsFlag(), reviewedFlag(),
	}, settingFlags(settings.Of(&job.Learning)), corpusFlags())
}

func labelList(c *cli.Context) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(c.StringSlice("labels"), ","), ",", " "))
}

func train(c *cli.Context, run func(context.Context) (*orchestrator.Result, error), dry bool) error {
	result, err := run(c.Context)
	if err != nil {
		return err
	}
	if dry && result.Estimate != nil {
		_, err = fmt.Printf("%v\n%v\n", result.Stages, result.Estimate)
	} else {
		_, err = fmt.Print(result.Table())
	}
	return err
}
