package price

import (
	"slices"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/graphs/task"
	"github.com/polyview/polyview/orchestrator/internal/dataset"
	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/recipe"
	"github.com/polyview/polyview/orchestrator/settings"
	"github.com/polyview/polyview/orchestrator/training"
)

// The terms of a job's memory on a CPU, in bytes. They follow from the graphs' tensors, and were fitted to measured peaks.
const (
	processBytes    = 60 << 20 // the program and ONNX Runtime
	vocabularyBytes = 300      // for each piece of a tokenizer
	wordBytes       = 150      // for each word of the corpora, with its pieces
	layerBytes      = 4 << 20  // for the nodes of a layer's graph

	// A step keeps activationBytes for each piece, trained layer and hidden unit. A frozen network holds one layer's at a time.
	activationBytes, frozenActivationBytes = 74, 60
	// The standard operators also hold a layer's attention: this much for each piece, head and piece of its window.
	attentionBytes = 14

	// A parser scores each pair of words in a sentence. A source adds to that.
	pairBytes, sourcePairBytes = 38, 14
	// parserWordBytes are a step's projections of a word, and their gradients.
	parserWordBytes = 26 << 10
)

const floatBytes, halfBytes = 4, 2

// peakMemory returns the most that the job holds at once. Mapped soft labels don't count, since the system can drop them.
func (j Job) peakMemory(work training.Work, sourceBytes int64) int64 {
	_, scored := j.Data.Scored()
	peak, weights := j.extractionMemory(sourceBytes, slices.Concat(scored, work.SourcesRead)), int64(0)
	for _, l := range j.learners(work) {
		steps := l.stepMemory() + l.foldBytes() + j.readingMemory(l.Encoder, j.Data.Dev) // which is scored between two steps
		peak = max(peak, steps, l.storedLayerBytes()+j.readingMemory(l.Encoder, slices.Concat(l.work.Reads, l.work.ReadsFast)))
		if l.isBlended() { // the piece tables that are added in
			peak = max(peak, 2*l.tableBytes())
		}
		weights += l.weightBytes() - l.storedBytes()
		for _, sentence := range l.work.ReadsFast { // a teacher's states stay in memory
			weights += int64(halfBytes * l.Encoder.Config.Hidden * len(sentence.Words))
		}
	}
	return j.heldMemory() + peak + weights
}

// extractionMemory is that of the largest source, whose files take sourceBytes. That is zero if the store lacks nothing.
func (j Job) extractionMemory(sourceBytes int64, sentences []corpus.Sentence) (peak int64) {
	for _, s := range j.AllSources() {
		model, weights := s.About().Model, sourceBytes
		if model == nil {
			continue
		}
		if !model.IsONNX() { // its piece table stays in its file
			weights = min(weights, floatBytes*int64(training.TrainedWeights(model.Config, 0)))
		}
		peak = max(peak, weights+j.readingMemory(model, sentences))
	}
	return peak
}

// heldMemory is what the job holds from its checks to its end.
func (j Job) heldMemory() int64 {
	bytes := processBytes
	for _, sentence := range append(j.Data.All(), j.Data.Pooled()...) {
		bytes += wordBytes * len(sentence.Words)
	}
	models := map[*checkpoint.Checkpoint]bool{j.Student.Encoder: true}
	for _, s := range j.AllSources() {
		models[s.About().Model] = true
	}
	delete(models, nil)
	for model := range models {
		bytes += vocabularyBytes * model.Tokenizer.Size()
	}
	return int64(bytes)
}

// stepMemory is what training needs beside the weights.
func (l learner) stepMemory() int64 {
	j, work := l.Job, l.work
	if work.Steps == 0 {
		return 0
	}
	config, frozen := l.Encoder.Config, l.frozen
	dense := l.trainedBytes()
	trained := dense + floatBytes*elements(task.HeadFor(j.Task).Shapes(config.Hidden, len(j.Labels)))
	rows, window := l.piecesSeen()
	if frozen == 0 { // the rows of the piece table that the text uses, which are trained in a copy
		trained += floatBytes * int64((rows+config.PositionRows)*config.Hidden)
	}
	copies := 1 + l.copies() // with the gradients
	if j.Engine == settings.ORTTraining {
		copies += 2 // the library's own weights, and its gradient buffers
	}
	bytes := copies*trained + floatBytes*int64(rows*config.Hidden) + layerBytes*int64(config.Layers)
	if j.TrainedOn.Device.CUDA { // where a saved state passes through
		return bytes
	}
	if j.TrainedIn(config) == graphs.INT8 {
		bytes += floatBytes * int64(training.TrainedWeights(config, 0)) / 3 // rounded, for the frozen layers and for a check
	} else {
		bytes += l.storedLayerBytes()
	}
	perPiece := (config.Layers - frozen) * activationBytes * config.Hidden
	if !j.TrainedOn.Target().Kernels || j.Engine == settings.ORTTraining {
		perPiece += (config.Layers - frozen) * attentionBytes * config.Heads * window
	}
	if j.Task == corpus.Dep {
		perPiece += parserWordBytes
	}
	return bytes + int64(work.LargestBatch)*int64(perPiece)
}

// piecesSeen counts the different pieces of the training sentences, and those of the longest window.
func (l learner) piecesSeen() (different, longestWindow int) {
	pieces := network.Pieces(network.Examples(dataset.Words(slices.Concat(l.Data.Labeled, l.Data.Unlabeled, l.Data.Pooled())), l.Encoder))
	for _, window := range slices.Concat(pieces...) {
		longestWindow = max(longestWindow, len(window.Pieces))
	}
	return encoder.CountPieces(pieces), longestWindow
}

// readingMemory is what a frozen model needs beside its weights. A sentence is read whole, so the longest decides.
func (j Job) readingMemory(model *checkpoint.Checkpoint, sentences []corpus.Sentence) int64 {
	if len(sentences) == 0 {
		return 0
	}
	config := model.Config
	longest := dataset.Longest(sentences)
	windows, words := model.Encode(longest.Words), int64(len(longest.Words))
	pieces := max(windows.Pieces(), network.CorePieces*j.Host.Runtime.Cores())
	bytes := int64(pieces * frozenActivationBytes * config.Hidden)
	if !j.Host.Runtime.Target().Kernels {
		bytes += int64(pieces * attentionBytes * config.Heads * len(windows[0].Pieces))
	}
	if j.Task == corpus.Dep {
		bytes += words * words * int64(pairBytes+sourcePairBytes*len(j.Sources))
	}
	return bytes
}

func elements(shapes map[string][]int) (count int64) {
	for _, shape := range shapes {
		size := int64(1)
		for _, length := range shape {
			size *= int64(length)
		}
		count += size
	}
	return count
}

// copies counts those that a run keeps of each trained weight: the moments, and perhaps the best epoch's and a mean.
func (l learner) copies() int64 {
	copies := moments(l.TrainedIn(l.Encoder.Config))
	if len(l.Data.Dev) > 0 {
		copies++
	}
	if slices.ContainsFunc(l.Recipe.Stages, func(stage recipe.Stage) bool { return stage.Averages }) {
		copies++
	}
	return copies
}

// moments counts the words that AdamW keeps for each weight.
func moments(precision graphs.Precision) int64 {
	if precision == graphs.INT8 {
		return 1
	}
	return 2
}
