package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
	"github.com/polyview/polyview/runtime/install"
	"github.com/polyview/polyview/runtime/orttraining"
)

func setupCommand() *cli.Command {
	return &cli.Command{
		Name:      "setup",
		Usage:     "fetch ONNX Runtime if need be, and report what was found",
		UsageText: "polyview setup\npolyview setup --device cuda\npolyview setup --engine ort-training",
		Flags: []cli.Flag{&cli.StringFlag{
			Name: "device", Value: "auto",
			Usage: "auto, cpu, cuda or cuda:N; cuda fetches the GPU build, even on a machine without a GPU",
		}, &cli.StringFlag{
			Name: "engine", Value: string(settings.Session),
			Usage: "session, or ort-training to fetch and check the library of ONNX Runtime's training API too",
		}, &cli.StringFlag{
			Name: "bundle", Usage: "only copy the CPU library and its notices into `DIR`, for an executable there",
		}},
		Action: setup,
	}
}

func setup(c *cli.Context) error {
	if c.IsSet("bundle") {
		return install.Bundle(c.Context, c.String("bundle"))
	}
	device, err := runtime.NamedDevice(c.String("device"))
	engine := settings.Engine(c.String("engine"))
	switch {
	case err != nil:
		return usagef("--device: %v", err)
	case engine == settings.Session:
		return setupRuntime(c.Context, c.String("device"))
	case engine != settings.ORTTraining:
		return usagef("--engine must be one of %s, %s, not %q", settings.Session, settings.ORTTraining, engine)
	}
	if err := setupRuntime(c.Context, "cpu"); err != nil {
		return err
	}
	if err := orttraining.Install(c.Context, showFetch); err != nil {
		return err
	}
	description, err := orttraining.Select(device)
	if err == nil {
		_, err = fmt.Println(description)
	}
	return err
}

func showFetch(notice string) { fmt.Fprintln(os.Stderr, notice) }

func setupRuntime(ctx context.Context, device string) error {
	if named, _ := runtime.NamedDevice(device); named.CUDA { // the name has been checked
		if err := runtime.InstallGPUBuild(ctx, named, showFetch); err != nil {
			return err
		}
	}
	library, err := runtime.Load(ctx)
	if err != nil {
		return err
	}
	if _, err := fmt.Printf("ONNX Runtime %s, %s: %s\n", library.Version, library.Origin, library.Path); err != nil {
		return err
	}
	_, description, err := runtime.Select(ctx, device, nil)
	if errors.Is(err, runtime.ErrNoGPU) { // as on a cluster's login node
		description, err = fmt.Sprintf("cpu (the GPU build's files are in place, but %v)", err), nil
	}
	if err == nil {
		_, err = fmt.Printf("device: %s\n", description)
	}
	return err
}
