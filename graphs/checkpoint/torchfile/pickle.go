package torchfile

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"
	"github.com/nlpodyssey/safetensors"
)

// ErrNeedsCode means that a pickle holds Python objects other than tensors.
var ErrNeedsCode = errors.New("its pickle calls Python code")

var storageTypes = map[string]safetensors.DType{
	"FloatStorage": safetensors.F32, "HalfStorage": safetensors.F16, "BFloat16Storage": safetensors.BF16,
	"DoubleStorage": safetensors.F64, "LongStorage": safetensors.I64, "IntStorage": safetensors.I32,
	"ShortStorage": safetensors.I16, "CharStorage": safetensors.I8, "ByteStorage": safetensors.U8, "BoolStorage": safetensors.BOOL,
}

// unpickle reads the first pickle in content, and adds the storages that it mentions.
func unpickle(content []byte, storages storages) (value any, rest []byte, err error) {
	size, err := measure(content)
	if err != nil {
		return nil, nil, err
	}
	// A malformed pickle makes gopickle panic, as it does the type assertions below.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its pickle is malformed: %v", cause)
		}
	}()
	reader := pickle.NewUnpickler(bytes.NewReader(content[:size]))
	reader.FindClass, reader.PersistentLoad = findClass, storages.load
	value, err = reader.Load()
	return value, content[size:], err
}

// function stands in for one of torch's.
type function func(arguments []any) any

func (f function) Call(arguments ...any) (any, error) { return f(arguments), nil }

func findClass(module, name string) (any, error) {
	if kind, ok := storageTypes[name]; ok && (module == "torch" || module == "torch.cuda") {
		return kind, nil
	}
	switch module + "." + name {
	case "torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2":
		return function(func(a []any) any {
			return &Tensor{storage: a[0].(*storage), offset: uint64(a[1].(int)), shape: lengths(a[2]), strides: lengths(a[3])}
		}), nil
	case "torch._utils._rebuild_parameter", "torch._utils._rebuild_parameter_with_state":
		return function(func(a []any) any { return a[0] }), nil
	}
	return nil, fmt.Errorf("%w (%.80q)", ErrNeedsCode, module+"."+name)
}

// lengths turns a negative number into one that no check lets pass.
func lengths(tuple any) (numbers []uint64) {
	for _, number := range *tuple.(*types.Tuple) {
		numbers = append(numbers, uint64(number.(int)))
		if len(numbers) > mostAxes {
			break
		}
	}
	return numbers
}

// storages holds a file's storages by key.
type storages map[string]*storage

// load takes ("storage", type, key, device, elements), to which the legacy format adds a view.
func (s storages) load(id any) (any, error) {
	fields := *id.(*types.Tuple)
	if fields[0] != "storage" {
		return nil, fmt.Errorf("%w (a whole module)", ErrNeedsCode)
	}
	if len(fields) > 5 && fields[5] != nil {
		return nil, errors.New("it has views of storages, which only the first releases of PyTorch wrote")
	}
	key := fields[2].(string)
	if s[key] == nil {
		s[key] = &storage{kind: fields[1].(safetensors.DType)}
	}
	return s[key], nil
}
