package orchestrator

import (
	"context"
	"errors"
	"time"

	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/runtime"
)

// productShare is the part of a layer's time that its dense layers take.
const productShare = 0.8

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
