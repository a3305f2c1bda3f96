package training

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
)

// The names, in a State, of what the course adds to a run's.
const logKey, historyKey, positionKey = "log.jsonl", "metrics.json", "course.json"

// save writes a run's state together with the log and the scores so far, so that all three agree.
func (p *progress) save(state *State) error {
	log, err := os.ReadFile(p.LogPath)
	if err != nil {
		return err
	}
	history, err := json.Marshal(p.history)
	if err != nil {
		return err
	}
	at, _ := json.Marshal(p.at) // integers and strings
	state.Tensors[logKey], state.Tensors[historyKey], state.Tensors[positionKey] = graphs.Vector(log...), graphs.Vector(history...), graphs.Vector(at...)
	maps.Insert(state.Tensors, p.earlierWeights)
	if err := state.Write(p.StatePath); err != nil {
		return fmt.Errorf("saving the training state: %w", err)
	}
	p.saved = p.at.StepsBefore + state.Step
	return nil
}

// earlierWeights yields what earlier runs made of each learner, under its name in the state.
func (p *progress) earlierWeights(yield func(string, graphs.Tensor) bool) {
	if len(p.runs()) == 1 {
		return
	}
	for m, learner := range p.learners {
		for name, tensor := range learner.Target.Weights {
			if !yield(fmt.Sprintf("learner.%d/%s", m, name), tensor) {
				return
			}
		}
	}
}

// resume puts the course and its log back to the saved state, which it returns. Without one it starts a new log.
// A state of version 1 may lack the lesson, which then followed from the settings.
func (p *progress) resume() (state *State, knowsLesson bool, err error) {
	state, err = OpenState(p.StatePath)
	if errors.Is(err, ErrDamagedState) {
		p.Host.Say("%v; training starts over", err)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, err
	}
	if state == nil {
		return nil, false, checkpoint.WriteFile(p.LogPath, nil)
	}
	err = errors.Join(json.Unmarshal(state.Tensors[historyKey].Bytes, &p.history), checkpoint.WriteFile(p.LogPath, state.Tensors[logKey].Bytes))
	at, knowsLesson := state.Tensors[positionKey]
	if knowsLesson {
		err = errors.Join(err, json.Unmarshal(at.Bytes, &p.at))
	}
	if p.at.Run >= len(p.runs()) {
		err = errors.Join(err, errors.New("the saved state is of another run"))
	}
	if err != nil {
		return nil, false, errors.Join(err, state.Close())
	}
	for name, tensor := range p.earlierWeights {
		copy(tensor.Bytes, state.Tensors[name].Bytes)
	}
	p.saved = p.at.StepsBefore + state.Step
	p.Host.Say("resuming after step %d", p.saved)
	return state, knowsLesson, nil
}

// pieces returns the sentences as a run that saved version 1 read them: without composing their letters.
func (s *State) pieces(model *checkpoint.Checkpoint, sentences []corpus.Sentence) (read []subword.Sentence) {
	for i := 0; i < len(sentences) && s.version == 1; i++ {
		read = append(read, model.Tokenizer.EncodeVerbatim(sentences[i].Words, model.Config.Positions()))
	}
	return read
}

// renumberSavedRows gives the saved embedding rows, and their moments, the places that their pieces have now.
func (l *loop) renumberSavedRows() error {
	if l.savedPieces == nil {
		return nil
	}
	fresh, err := l.trainer.State()
	if err != nil {
		return err
	}
	fresh[keptPrefix+encoder.PieceTable] = l.used.Table
	for name, saved := range l.Resume.Tensors {
		if _, trained := fresh[name]; trained && strings.HasSuffix(name, "/"+encoder.PieceTable) {
			l.Resume.Tensors[name] = l.used.Adopt(fresh[name], saved.Bytes, l.savedPieces)
		}
	}
	return nil
}
