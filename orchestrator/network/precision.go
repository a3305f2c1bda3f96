package network

import (
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/runtime"
)

// narrowestInt8 is the hidden size below which int8 saves too little to be the default.
const narrowestInt8 = 256

// TrainingPrecision returns the precision to train in. Unless float32 is asked for, that is TensorFloat-32 on a GPU, and
// int8 where the CPU has kernels for it. The training API has neither.
func TrainingPrecision(engine settings.Engine, asked graphs.Precision, config encoder.Config, options runtime.Options) graphs.Precision {
	wantsInt8 := asked == graphs.INT8 || asked == graphs.AutoPrecision && config.Hidden >= narrowestInt8
	switch {
	case engine == settings.ORTTraining || asked == graphs.FP32:
		return graphs.FP32
	case options.Device.CUDA:
		return graphs.TF32
	case wantsInt8 && options.Target().Kernels:
		return graphs.INT8
	default:
		return graphs.FP32
	}
}
