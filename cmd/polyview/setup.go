package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/runtime"
)

func setupCommand() *cli.Command {
	return &cli.Command{
		Name:      "setup",
		Usage:     "fetch ONNX Runtime if need be, and report what was found",
		UsageText: "polyview setup",
		Flags:     []cli.Flag{deviceFlag()},
		Action: func(c *cli.Context) error {
			library, err := runtime.Load(c.Context)
			if err == nil {
				_, err = fmt.Printf("ONNX Runtime %s, %s: %s\ndevice: cpu\n", library.Version, library.Origin, library.Path)
			}
			return err
		},
	}
}
