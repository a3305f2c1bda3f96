package training

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/corpus/subword"
	"github.com/polyview/polyview/graphs"
	"github.com/polyview/polyview/graphs/checkpoint"
	"github.com/polyview/polyview/graphs/encoder"
	"github.com/polyview/polyview/orchestrator/internal/host"
)

// The names, in a State, of what the course adds to a run's.
const logKey, historyKey, positionKey, heldOutKey = "log.jsonl", "metrics.json", "course.json", "held-out.gob"

// save writes a run's state together with the log and the scores so far, so that all three agree. Between two runs its step is 0.
func (p *progress) save(state *State) error {
	log, err := os.ReadFile(p.LogPath)
	if err != nil {
		return err
	}
	history, err := json.Marshal(p.history)
	if err != nil {
		return err
	}
	at, _ := json.Marshal(p.at) // its numbers are finite
	state.Tensors[logKey], state.Tensors[historyKey], state.Tensors[positionKey] = graphs.Vector(log...), graphs.Vector(history...), graphs.Vector(at...)
	var found bytes.Buffer
	if err := gob.NewEncoder(&found).Encode(p.folded); err != nil {
		return err
	}
	state.Tensors[heldOutKey] = graphs.Vector(found.Bytes()...)
	maps.Insert(state.Tensors, p.earlierWeights)
	if err := state.Write(p.StatePath); err != nil {
		return fmt.Errorf("saving the training state: %w", err)
	}
	p.saved, p.savedAt = p.at.StepsBefore+state.Step, time.Now()
	return nil
}

// earlierWeights yields the weights that earlier runs have changed, under their names in the state.
func (p *progress) earlierWeights(yield func(string, graphs.Tensor) bool) {
	for _, m := range p.trained() {
		weights := maps.Clone(p.learners[m].Target.Weights)
		if view := p.learners[m].Sources; view != nil {
			maps.Copy(weights, view.Weights)
		}
		for name, tensor := range weights {
			if !encoder.IsFrozen(name, p.Recipe.Learners[m].Settings.FreezeLayers) && !yield(fmt.Sprintf("learner.%d/%s", m, name), tensor) {
				return
			}
		}
	}
}

// trained lists the learners of the earlier runs.
func (p *progress) trained() (learners []int) {
	for _, stages := range p.runs()[:p.at.Run] {
		if stages[0].Fold.Of == 0 && !slices.Contains(learners, stages[0].Learner) {
			learners = append(learners, stages[0].Learner)
		}
	}
	return learners
}

// SavedState returns nil if there is none to go on from.
func SavedState(h host.Host, path string) (*State, error) {
	state, err := OpenState(path)
	if errors.Is(err, ErrDamagedState) {
		h.Say("%v; training starts over", err)
	} else if !errors.Is(err, fs.ErrNotExist) {
		return state, err
	}
	return nil, nil
}

// resume puts the course and its log back to the saved state, which it returns if that is within a run. Without one it starts a new log.
// A state of version 1 may lack the lesson, which then followed from the settings.
func (p *progress) resume() (state *State, knowsLesson bool, err error) {
	if state, err = SavedState(p.Host, p.StatePath); err != nil {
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
	if saved, has := state.Tensors[heldOutKey]; has {
		err = errors.Join(err, gob.NewDecoder(bytes.NewReader(saved.Bytes)).Decode(&p.folded))
	}
	if p.at.Run >= len(p.runs()) {
		return nil, false, errors.Join(errors.New("the saved state is of another run"), state.Close())
	}
	for _, learner := range p.trained() {
		err = errors.Join(err, p.begin(learner))
	}
	if err != nil {
		return nil, false, errors.Join(err, state.Close())
	}
	for name, tensor := range p.earlierWeights {
		copy(tensor.Bytes, state.Tensors[name].Bytes)
	}
	p.saved = p.at.StepsBefore + state.Step
	p.Host.Say("resuming after step %d", p.saved)
	if state.Step == 0 {
		return nil, false, state.Close()
	}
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
	fresh = fresh.WithMoments(false)
	fresh[keptPrefix+encoder.PieceTable] = l.used.Table
	for name, saved := range l.Resume.Tensors {
		if _, trained := fresh[name]; trained && strings.HasSuffix(name, "/"+encoder.PieceTable) {
			l.Resume.Tensors[name] = l.used.Adopt(fresh[name], saved.Bytes, l.savedPieces)
		}
	}
	return nil
}
