package orchestrator

import (
	"maps"
	"slices"

	"github.com/polyview/polyview/aggregation"
)

// Method is a way to get a target model.
type Method string

// The methods.
const (
	Sub          Method = "sub"      // multi-view, sources weighed per word
	Sent         Method = "sent"     // multi-view, per sentence
	Lang         Method = "lang"     // multi-view, one weight per source
	SoftAvg      Method = "soft-avg" // the same loss with equal weights
	DirectMean   Method = "dt-mean"  // no training: the sources' mean distribution
	FinetuneOnly Method = "finetune" // the labelled sentences alone
)

// recipe says which views a method has.
type recipe struct {
	level  aggregation.Level // empty without an aggregated view
	trains bool              // a target view
}

var recipes = map[Method]recipe{
	Sub:          {aggregation.Sub, true},
	Sent:         {aggregation.Sent, true},
	Lang:         {aggregation.Lang, true},
	SoftAvg:      {aggregation.Uniform, true},
	DirectMean:   {aggregation.Uniform, false},
	FinetuneOnly: {"", true},
}

// Methods lists the methods by name.
func Methods() []Method { return slices.Sorted(maps.Keys(recipes)) }
