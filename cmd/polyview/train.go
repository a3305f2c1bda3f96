package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/training"
)

func transferCommand(screen *display) *cli.Command {
	job := orchestrator.NewTransfer("")
	multiView := &job.MultiView
	aggregatorRate := floatFlag("aggregator-lr", &multiView.AggregatorRate, "the aggregator's peak learning `RATE`")
	aggregatorRate.DefaultText = "by method and encoder"
	return &cli.Command{
		Name:  "transfer",
		Usage: "train a tagger or parser from source models, a few labelled sentences and unlabelled text",
		UsageText: "polyview transfer --task ner --source dslim/bert-base-NER --source models/es \\\n" +
			"   --labeled labelled.txt --unlabeled text.txt --test test.txt --out models/gl",
		Flags: slices.Concat([]cli.Flag{
			listFlag("source", "a trained tagger or parser, as a folder or Hugging Face name (`MODEL`)"),
			listFlag("labeled", "labelled sentences of the target language (`FILE`)"),
			listFlag("unlabeled", "text of the target language; any tags are ignored (`FILE`)"),
			textFlag("method", &job.Method, "sub, sent or lang; or a baseline: soft-avg, soft-sim, hard-mean, hard-max, hard-vote, hard-cat, "+
				"dt-mean, dt-max, dt-vote, finetune, umm, self-training or tri-training"),
			listFlag("source-data", "a source's own training `FILE`, for soft-sim, umm, self-training and tri-training"),
		}, trainingFlags(&job.Training, screen), []cli.Flag{
			labelMapFlag(&job.LabelMap),
			storeFlag(&job.Options),
			intFlag("max-unlabeled", &job.MaxUnlabeled, "sample at most `N` unlabelled sentences; 0 for all"),
			floatFlag("mu", &multiView.Mu, "the `CHANCE` that a step takes a labelled batch"),
			floatFlag("lambda-source", &multiView.LambdaSource, "the `WEIGHT` of the aggregated view's cross-entropy"),
			floatFlag("lambda-target", &multiView.LambdaTarget, "the `WEIGHT` of the target view's cross-entropy"),
			floatFlag("lambda-consensus", &multiView.LambdaConsensus, "the `WEIGHT` of the consensus in a labelled batch"),
			textFlag("consensus", &multiView.Consensus, "kl, mse, cosine, js or none"),
			boolFlag("shared-attention", &job.SharedAttention, "use one attention matrix for all sources"),
			floatFlag("aggregator-warmup", &multiView.AggregatorWarmup, "the `SHARE` of steps in which gold labels alone train the aggregator"),
			aggregatorRate,
			floatFlag("aggregator-entropy", &multiView.AggregatorEntropy, "the `WEIGHT` of a reward for spreading attention over the sources; 0 is the paper's method"),
			intFlag("rounds", &job.Rounds, "label the text anew `N` times in self-training and tri-training"),
			intFlag("refine-steps", &multiView.RefineSteps, "end with `N` steps on gold labels alone; 0 is the paper's method"),
		}),
		Action: func(c *cli.Context) error {
			job.Sources, job.Labels = c.StringSlice("source"), labelList(c)
			job.Labeled, job.Unlabeled = filesAt(c.StringSlice("labeled")), filesAt(c.StringSlice("unlabeled"))
			job.SourceData = filesAt(c.StringSlice("source-data"))
			files := append(slices.Concat(pointers(job.Labeled), pointers(job.Unlabeled), pointers(job.SourceData)), &job.Dev, &job.Test)
			if err := applyCorpusFlags(c, false, files...); err != nil {
				return err
			}
			return train(c, job.Run, job.DryRun)
		},
	}
}

func finetuneCommand(screen *display) *cli.Command {
	job := orchestrator.NewFinetune("")
	return &cli.Command{
		Name:      "finetune",
		Usage:     "train a tagger or parser on labelled sentences alone, such as a source model",
		UsageText: "polyview finetune --task pos --train en_ewt-ud-train.conllu --out models/en",
		Flags:     append([]cli.Flag{listFlag("train", "labelled sentences (`FILE`)")}, trainingFlags(&job.Training, screen)...),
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
	job.Engine = training.Session
	settings := &job.Settings
	epochs := intFlag("epochs", &settings.Epochs, "make exactly `N` passes over the text")
	epochs.DefaultText, epochs.Action = "by the size of the corpus", positive[int]("epochs")
	rate := floatFlag("lr", &settings.LearningRate, "the encoder's peak learning `RATE`")
	rate.DefaultText, rate.Action = "by the size of the encoder", positive[float64]("lr")
	unknown := floatFlag("max-unknown", &job.MaxUnknown, "stop if the encoder can't read more than this `SHARE` of the words")
	unknown.Action = positive[float64]("max-unknown")
	return slices.Concat([]cli.Flag{
		textFlag("task", &job.Task, "ner, pos or dep"),
		textFlag("out", &job.Out, "write the model to `DIR`, which must be new or empty, or hold this run, which then continues"),
		boolFlag("dry-run", &job.DryRun, "check everything, print the expected time and disk, and stop"),
		textFlag("encoder", &job.Encoder, "the pretrained `MODEL` to start from"),
		textFlag("dev", &job.Dev.Path, "keep the epoch that does best on this `FILE`"),
		textFlag("test", &job.Test.Path, "score this `FILE` at the end"),
		listFlag("labels", "the model's labels or entity types, as a comma-separated `LIST`"),
		epochs,
		intFlag("batch-size", &settings.BatchSize, "`N` sentences a step"),
		rate,
		floatFlag("head-lr", &settings.HeadRate, "the head's peak learning `RATE`"),
		floatFlag("weight-decay", &settings.WeightDecay, "AdamW's weight `DECAY`"),
		intFlag("freeze-layers", &settings.FreezeLayers, "keep the embeddings and the lowest `N` layers as they are"),
		&cli.Uint64Flag{Name: "seed", Value: settings.Seed, Destination: &settings.Seed, Usage: "seed all randomness with `N`"},
		&cli.DurationFlag{
			Name: "save-every", Value: job.SaveEvery, Destination: &job.SaveEvery,
			Usage: "save the training state every `DURATION`; with 0, only on SIGINT or SIGTERM",
		},
		unknown,
		textFlag("engine", &job.Engine, "session, or ort-training for ONNX Runtime's training API"),
		decodeFlag(&job.Options),
	}, runFlags(&job.Options, screen), corpusFlags())
}

// positive refuses a typed zero, which the job would take for "choose one".
func positive[N int | float64](name string) func(*cli.Context, N) error {
	return func(_ *cli.Context, value N) error {
		if value <= 0 {
			return usagef("--%s must be above 0", name)
		}
		return nil
	}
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
		_, err = fmt.Println(result.Estimate)
	} else {
		_, err = fmt.Print(result.Table())
	}
	return err
}
