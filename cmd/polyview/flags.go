package main

import (
	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
)

// text is a flag's single value. It counts its uses, so that a second one is not lost unnoticed.
type text[S ~string] struct {
	value *S
	uses  int
}

func (t *text[S]) Set(value string) error {
	*t.value = S(value)
	t.uses++
	return nil
}

func (t *text[S]) String() string { return string(*t.value) }
func (t *text[S]) Count() int     { return t.uses }

// The flags write straight into a job, and show its value as their default.

func textFlag[S ~string](name string, value *S, usage string) cli.Flag {
	return &cli.GenericFlag{Name: name, Value: &text[S]{value: value}, Usage: usage}
}

func intFlag(name string, value *int, usage string) *cli.IntFlag {
	return &cli.IntFlag{Name: name, Value: *value, Destination: value, Usage: usage}
}

func floatFlag(name string, value *float64, usage string) *cli.Float64Flag {
	return &cli.Float64Flag{Name: name, Value: *value, Destination: value, Usage: usage}
}

func boolFlag(name string, value *bool, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Destination: value, Usage: usage, DisableDefaultText: true}
}

func listFlag(name, usage string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Usage: usage, KeepSpace: true}
}

// runFlags are those of every command that runs a model.
func runFlags(options *orchestrator.Options, screen *display) []cli.Flag {
	options.Notify, options.Progress = screen.notify, screen.progress
	threads := intFlag("threads", &options.Threads, "run models on `N` threads")
	threads.DefaultText = "all cores"
	options.Device, options.Precision = "auto", graphs.AutoPrecision
	return []cli.Flag{
		textFlag("device", &options.Device, "auto, cpu, cuda or cuda:N"),
		textFlag("precision", &options.Precision, "auto, fp32, fp16 or int8; auto tags in fp32, and trains and extracts in less where that holds"),
		threads,
	}
}

func decodeFlag(options *orchestrator.Options) cli.Flag {
	return textFlag("decode", &options.Decode, "viterbi (the default) gives valid tag sequences; argmax takes each word's likeliest tag")
}

func storeFlag(options *orchestrator.Options) cli.Flag {
	return textFlag("store", &options.Store, "keep soft labels in `DIR` (default: polyview/store in the user's cache)")
}

func labelMapFlag(path *string) cli.Flag {
	return textFlag("label-map", path, "rename labels as this YAML `FILE` says, with lines such as PERSON: PER")
}

func viewFlags(options *orchestrator.ModelOptions) []cli.Flag {
	return []cli.Flag{
		textFlag("view", &options.View, "target (the default), or sources to tag with the aggregated view"),
		listFlag("source", "with --view sources: where each source `MODEL` is now, if they have moved"),
		textFlag("store", &options.Store, "with --view sources: reuse and keep soft labels in `DIR`"),
		labelMapFlag(&options.LabelMap),
		decodeFlag(&options.Options),
	}
}
