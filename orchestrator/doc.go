// Package orchestrator is polyview's Go API: the jobs that the command line runs.
//
// A job is a struct with a Run method: [Transfer], [Finetune], [Extract], [Predict] and
// [Evaluate]. Start a training job from [NewTransfer] or [NewFinetune], which fill in the
// defaults. [OpenModel] gives a model that tags sentences held in memory.
package orchestrator
