package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator/serve"
)

func serveCommand(screen *display) *cli.Command {
	job := serve.Job{Listen: serve.DefaultAddress}
	isStore := func(flag cli.Flag) bool { return flag.Names()[0] == "store" } // which would grow with every request
	return &cli.Command{
		Name:      "serve",
		Usage:     "answer HTTP requests with a model's tags, and show a page to try it on",
		UsageText: "polyview serve --model models/gl\n" + `curl localhost:8080 -d '{"inputs": "Ada vive en Lugo."}'`,
		Flags: append([]cli.Flag{
			textFlag("model", &job.Model, "a trained tagger or parser, as a folder or Hugging Face name (`MODEL`)"),
			textFlag("listen", &job.Listen, "listen on `HOST:PORT`"),
		}, slices.DeleteFunc(modelFlags(&job.ModelOptions, screen), isStore)...),
		Action: func(c *cli.Context) error {
			job.Sources = c.StringSlice("source")
			return job.Run(c.Context)
		},
	}
}
