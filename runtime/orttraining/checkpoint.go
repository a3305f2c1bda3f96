package orttraining

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/polyview/polyview/graphs"
)

// The slots of the tables in ONNX Runtime's ort_training_checkpoint.fbs and ort.fbs.
const (
	rootVersion, rootModule, rootGroups                           = 0, 1, 2
	moduleTrained, moduleFrozen, moduleIsExternal                 = 0, 1, 3
	groupName, groupSteps, groupStates                            = 0, 1, 3
	stateParameter, stateMoments                                  = 0, 1
	tensorName, tensorDims, tensorType, tensorBytes, tensorOffset = 0, 2, 3, 4, 6

	mostSlots = 7
)

const checkpointVersion, checkpointIdentifier, onlyGroup = 2, "ODTC", "group0"

var momentNames = [2]string{"momentum0", "momentum1"}

// mostWeights keeps two moments of each within the 2 GiB of a flatbuffer. Weights can lie outside it, but moments can't.
const mostWeights = 260_000_000

// CheckSize refuses a count of trained weights whose state the API could not save.
func CheckSize(trained int) error {
	if trained > mostWeights {
		return fmt.Errorf("--engine ort-training trains at most %d million weights, not %d million; raise --freeze-layers, or use --engine session",
			mostWeights/1_000_000, trained/1_000_000)
	}
	return nil
}

// checkpoint is the API's state. It has no moments before the first step.
type checkpoint struct {
	trained, frozen graphs.Tensors
	moments         map[string][2]graphs.Tensor
	steps           int
}

func firstCheckpoint(artifacts graphs.Artifacts) checkpoint {
	c := checkpoint{trained: graphs.Tensors{}, frozen: maps.Clone(artifacts.Training.Resident)}
	for _, slot := range artifacts.Slots {
		c.trained[slot.Name] = c.frozen[slot.Name]
		delete(c.frozen, slot.Name)
	}
	return c
}

// write puts the weights in a second file, whose name ends in .data.
func (c checkpoint) write(path string) error {
	size := 1 << 20 // for the tables, so that the buffer need not double
	for _, pair := range c.moments {
		size += 2 * len(pair[0].Bytes)
	}
	b := &builder{Builder: flatbuffers.NewBuilder(size)}
	trained, frozen := b.parameters(c.trained), b.parameters(c.frozen)
	b.start(fields{moduleTrained: trained, moduleFrozen: frozen})
	b.PrependBoolSlot(moduleIsExternal, true, false)
	module := b.EndObject()
	var groups []offset
	if c.moments != nil {
		groups = append(groups, b.group(c))
	}
	b.start(fields{rootModule: module, rootGroups: b.CreateVectorOfTables(groups)})
	b.PrependInt32Slot(rootVersion, checkpointVersion, 0)
	b.FinishWithFileIdentifier(b.EndObject(), []byte(checkpointIdentifier))

	data, err := os.Create(path + ".data")
	if err != nil {
		return err
	}
	for _, part := range b.external {
		if err == nil {
			_, err = data.Write(part)
		}
	}
	return errors.Join(err, data.Close(), os.WriteFile(path, b.FinishedBytes(), 0o644))
}

type offset = flatbuffers.UOffsetT

type builder struct {
	*flatbuffers.Builder
	external     [][]byte
	externalSize int
}

// fields holds what a table refers to, by slot.
type fields [mostSlots]offset

// start opens a table, to which the caller may add numbers.
func (b *builder) start(referred fields) {
	b.StartObject(mostSlots)
	for slot, field := range referred {
		b.PrependUOffsetTSlot(slot, field, 0)
	}
}

func (b *builder) parameters(tensors graphs.Tensors) offset {
	var tables []offset
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		tables = append(tables, b.tensor(name, tensors[name], true))
	}
	return b.CreateVectorOfTables(tables)
}

func (b *builder) group(c checkpoint) offset {
	var states []offset
	for name, pair := range c.moments {
		moments := b.CreateVectorOfTables([]offset{b.tensor(momentNames[0], pair[0], false), b.tensor(momentNames[1], pair[1], false)})
		b.start(fields{stateParameter: b.CreateString(name), stateMoments: moments})
		states = append(states, b.EndObject())
	}
	b.start(fields{groupName: b.CreateString(onlyGroup), groupStates: b.CreateVectorOfTables(states)})
	b.PrependInt64Slot(groupSteps, int64(c.steps), 0)
	return b.EndObject()
}

func (b *builder) tensor(name string, tensor graphs.Tensor, external bool) offset {
	b.StartVector(flatbuffers.SizeInt64, len(tensor.Dims), flatbuffers.SizeInt64)
	for _, size := range slices.Backward(tensor.Dims) {
		b.PrependInt64(int64(size))
	}
	referred := fields{tensorDims: b.EndVector(len(tensor.Dims)), tensorName: b.CreateString(name)}
	if !external {
		referred[tensorBytes] = b.CreateByteVector(tensor.Bytes)
	}
	b.start(referred)
	b.PrependInt32Slot(tensorType, int32(tensor.Type), 0)
	if external {
		b.PrependInt64Slot(tensorOffset, int64(b.externalSize), -1)
		b.external, b.externalSize = append(b.external, tensor.Bytes), b.externalSize+len(tensor.Bytes)
	}
	return b.EndObject()
}

// readMoments takes a checkpoint that the library has just saved. The tensors share its memory, and have no Dims.
func readMoments(content []byte) map[string][2]graphs.Tensor {
	moments := map[string][2]graphs.Tensor{}
	root := table{flatbuffers.Table{Bytes: content, Pos: flatbuffers.GetUOffsetT(content)}}
	for _, group := range root.tables(rootGroups) {
		for _, state := range group.tables(groupStates) {
			var pair [2]graphs.Tensor
			for _, tensor := range state.tables(stateMoments) {
				if i := slices.Index(momentNames[:], string(tensor.bytes(tensorName))); i >= 0 {
					pair[i] = graphs.Tensor{Type: graphs.Float32, Bytes: tensor.bytes(tensorBytes)}
				}
			}
			moments[string(state.bytes(stateParameter))] = pair
		}
	}
	return moments
}

type table struct{ flatbuffers.Table }

// field is zero if the slot is empty.
func (t table) field(slot flatbuffers.VOffsetT) offset {
	return offset(t.Offset((flatbuffers.VtableMetadataFields + slot) * flatbuffers.SizeVOffsetT))
}

func (t table) bytes(slot flatbuffers.VOffsetT) []byte {
	if field := t.field(slot); field != 0 {
		return t.ByteVector(t.Pos + field)
	}
	return nil
}

func (t table) tables(slot flatbuffers.VOffsetT) (tables []table) {
	if field := t.field(slot); field != 0 {
		for i := range offset(t.VectorLen(field)) {
			tables = append(tables, table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(t.Vector(field) + i*flatbuffers.SizeUOffsetT)}})
		}
	}
	return tables
}
