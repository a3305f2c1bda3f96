package host

import (
	"context"
	"errors"
	"time"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/runtime"
)

// productShare is the part of a layer's time that its dense layers take.
const productShare = 0.8

// Clock tells how long models will take on a host, from the time of one layer.
type Clock struct {
	runtime runtime.Options
	timed   map[layerKind]time.Duration
}

type layerKind struct {
	hidden, inner int
	precision     graphs.Precision
}

// Clock returns one that has timed nothing yet.
func (h Host) Clock() Clock { return Clock{h.Runtime, map[layerKind]time.Duration{}} }

// Forward returns the time of a forward pass over that many pieces. An ONNX model that doesn't tell its size counts as BERT.
func (c Clock) Forward(ctx context.Context, config encoder.Config, precision graphs.Precision, pieces int) (time.Duration, error) {
	if config.Hidden < config.Intermediate/16 { // of an ONNX model that shows only its logits
		config.Hidden = config.Intermediate / 4
	}
	if config.Layers == 0 || config.Intermediate == 0 {
		config = encoder.Config{Layers: 12, Hidden: 768, Intermediate: 3072}
	}
	kind := layerKind{config.Hidden, config.Intermediate, precision}
	if _, found := c.timed[kind]; !found && pieces > 0 {
		taken, err := timeLayer(ctx, kind, c.runtime)
		if err != nil {
			return 0, err
		}
		c.timed[kind] = taken
	}
	return c.timed[kind] * time.Duration(config.Layers*pieces), nil
}

// timeLayer returns what one piece takes in one frozen layer, from a trial of its two widest products.
func timeLayer(ctx context.Context, kind layerKind, options runtime.Options) (_ time.Duration, err error) {
	rows := min(128*options.Cores(), 2048)
	if options.Device.CUDA {
		rows = 4096
	}
	dense := func(name string, x graphs.Value, outputs, inputs int) graphs.Value {
		return x.FrozenLinear(kind.precision, graphs.Parameter(name, graphs.Zeros(outputs, inputs)), graphs.Parameter(name+".bias", graphs.Zeros(outputs)))
	}
	x := graphs.Input("x", graphs.Float32, graphs.Free("rows"), graphs.Fixed(kind.hidden))
	y := dense("contract", dense("expand", x, kind.inner, kind.hidden), kind.hidden, kind.inner)
	session, err := runtime.Open(ctx, options.Target().Compile(graphs.Output{Name: "y", Value: y}), options)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	inputs, least := graphs.Tensors{"x": graphs.Zeros(rows, kind.hidden)}, time.Hour
	for range 3 { // the first run also allocates
		began := time.Now()
		if _, err := session.Run(inputs); err != nil {
			return 0, err
		}
		least = min(least, time.Since(began))
	}
	withAttention := 1 + 2*float64(kind.hidden)/float64(kind.inner)
	return time.Duration(float64(least) * withAttention / productShare / float64(rows)), nil
}
