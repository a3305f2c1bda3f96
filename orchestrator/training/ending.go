package training

import (
	"github.com/polyview/polyview/graphs"
)

// meanPrefix starts the names of the mean's weights in a State.
const meanPrefix = "mean/"

// meanInterval is the steps between two of those whose weights are averaged. Neighbours differ too little to be worth a pass over them.
const meanInterval = 3

// addToMean keeps the mean of the weights over a stage. On a few sentences its steps fit
// ever more of what is chance, and no development set says where to stop.
func (l *loop) addToMean() error {
	place, length := l.within(l.done - 1)
	stage, phase := l.Stages[l.Steps[l.done-1].Stage], length-1
	if stage.Until != "" { // it takes the second half, whose end may not be known yet
		place, phase = place-length/2, 0
	}
	if !stage.Averages || place < 0 || (phase-place)%meanInterval != 0 {
		return nil
	}
	if err := l.trainer.Fetch(); err != nil {
		return err
	}
	share := 1 / float32(ceilDiv(place+1, meanInterval))
	for _, slot := range l.slots {
		if mean, begun := l.mean[meanPrefix+slot.Name]; begun {
			mean.MoveToward(slot.Weight, share)
		} else {
			l.mean[meanPrefix+slot.Name] = slot.Weight.Clone()
		}
	}
	return nil
}

// fetch gives the network the latest weights, or after the last step their mean.
func (l *loop) fetch() error {
	if err := l.trainer.Fetch(); err != nil {
		return err
	}
	if l.done == len(l.Steps) {
		l.take(l.mean, meanPrefix)
	}
	l.used.WriteBack()
	return nil
}

// finish gives the network the weights of the best epoch.
func (l *loop) finish() error {
	if len(l.kept) == 0 {
		return l.fetch()
	}
	l.take(l.kept, keptPrefix)
	l.used.WriteBack()
	return nil
}

// take copies in the weights that are there under the prefix, if any are.
func (l *loop) take(weights graphs.Tensors, prefix string) {
	for _, slot := range l.slots {
		copy(slot.Weight.Bytes, weights[prefix+slot.Name].Bytes)
	}
}

// restored returns a copy of the weights that a state has under the prefix.
func (l *loop) restored(state *State, prefix string) graphs.Tensors {
	weights := graphs.Tensors{}
	for _, slot := range l.slots {
		if saved, found := state.Tensors[prefix+slot.Name]; found {
			weights[prefix+slot.Name] = slot.Weight.Clone()
			copy(weights[prefix+slot.Name].Bytes, saved.Bytes)
		}
	}
	return weights
}
