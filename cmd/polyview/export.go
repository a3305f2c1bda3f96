package main

import (
	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/orchestrator"
)

func exportCommand(screen *display) *cli.Command {
	var job orchestrator.Export
	job.Notify, job.Progress, job.Precision = screen.notify, screen.progress, graphs.FP32
	return &cli.Command{
		Name:      "export",
		Usage:     "write a model as standalone ONNX, with its tokenizer and labels",
		UsageText: "polyview export --model models/gl --out models/gl-onnx --precision int8",
		Flags: []cli.Flag{
			textFlag("model", &job.Model, "a trained tagger or parser, as a folder or Hugging Face name (`MODEL`)"),
			textFlag("out", &job.Out, "the new or empty `DIR` to write"),
			textFlag("precision", &job.Precision, "fp32, fp16 or int8: that of the dense layers and the piece table"),
			boolFlag("training", new(bool), "write the files that ONNX Runtime's training API takes instead"),
		},
		Action: func(c *cli.Context) error {
			if c.Bool("training") {
				return orchestrator.ExportTraining(job).Run(c.Context)
			}
			return job.Run(c.Context)
		},
	}
}
