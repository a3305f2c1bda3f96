package experiment

import (
	"os"
	"slices"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
)

// settings are changes to a job, by the names of its flags. Of two with one name, the later counts.
type settings []value

// fields gives the place in a job of each setting, by name.
type fields func(*orchestrator.Transfer) map[string]any

func finetuneFields(job *orchestrator.Transfer) map[string]any {
	s := &job.Settings
	return map[string]any{
		"encoder": &job.Encoder, "epochs": &s.Epochs, "batch-size": &s.BatchSize, "lr": &s.LearningRate, "head-lr": &s.HeadRate,
		"weight-decay": &s.WeightDecay, "freeze-layers": &s.FreezeLayers, "precision": &job.Precision, "max-unknown": &job.MaxUnknown,
	}
}

func transferFields(job *orchestrator.Transfer) map[string]any {
	m, places := &job.MultiView, finetuneFields(job)
	places["decode"], places["shared-attention"], places["rounds"] = &job.Decode, &job.SharedAttention, &job.Rounds
	places["mu"], places["consensus"], places["refine-steps"] = &m.Mu, &m.Consensus, &m.RefineSteps
	places["lambda-source"], places["lambda-target"], places["lambda-consensus"] = &m.LambdaSource, &m.LambdaTarget, &m.LambdaConsensus
	places["aggregator-lr"], places["aggregator-warmup"], places["aggregator-entropy"] = &m.AggregatorRate, &m.AggregatorWarmup, &m.AggregatorEntropy
	return places
}

func settingReaders(known fields, read func(value)) readers {
	all := readers{}
	for name := range known(&orchestrator.Transfer{}) {
		all[name] = read
	}
	return all
}

func readSettings(v value, known fields) (read settings) {
	v.fields(settingReaders(known, func(v value) { read = append(read, readSetting(v)...) }))
	return read
}

// readSetting returns the setting, or none if a job would refuse it.
func readSetting(v value) settings {
	job := orchestrator.NewTransfer(corpus.NER)
	if !v.decode(transferFields(&job)[v.key]) {
		return nil
	}
	if v.key == "encoder" {
		resolved := *v.node
		resolved.SetString(v.model())
		v.node = &resolved
	}
	var amount float64
	zeroChooses := slices.Contains([]string{"epochs", "lr", "aggregator-lr", "max-unknown"}, v.key) && v.decode(&amount)
	reason := refusal(job, true, true)
	if !v.require(reason == "", "%s", reason) || !v.require(!zeroChooses || amount > 0, "%s must be above 0; leave it out for the default", v.key) {
		return nil
	}
	return settings{v}
}

func (s settings) apply(job *orchestrator.Transfer) {
	places := transferFields(job)
	for _, v := range s {
		v.decode(places[v.key])
	}
}

// byName gives each setting's value as the plan spells it.
func (s settings) byName() map[string]string {
	named := map[string]string{}
	for _, v := range s {
		named[v.key] = v.node.Value
	}
	return named
}

// refusal returns why a job's settings are wrong, if they are. Its files and models need not exist yet.
func refusal(job orchestrator.Transfer, labeled, unlabeled bool) string {
	nothing := []corpus.File{{Path: os.DevNull}}
	job.Encoder, job.Out, job.Test = os.DevNull, os.DevNull, nothing[0]
	if job.Method.NeedsSources() {
		job.Sources = []string{os.DevNull}
	}
	if job.Method.NeedsSourceData() {
		job.SourceData = nothing
	}
	if labeled {
		job.Labeled = nothing
	}
	if unlabeled {
		job.Unlabeled = nothing
	}
	if err := job.Validate(); err != nil {
		return strings.NewReplacer("--", "", "\n", "; ").Replace(err.Error())
	}
	return ""
}
