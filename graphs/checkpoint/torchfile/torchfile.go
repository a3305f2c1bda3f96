// Package torchfile reads the tensors of a state dictionary that torch.save wrote, in the zip
// format or the one before it. The pickle in such a file is read as data: nothing in it is run.
//
// gopickle's own pytorch package would copy every storage, at whatever size the file claims.
// Here the elements stay where they are in the file until they are wanted.
package torchfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/nlpodyssey/gopickle/types"
)

// Tensors may share or repeat elements, but together have at most this many times the file's size.
const mostRepeats = 32

var errCutShort = errors.New("it is cut short")

// Read returns the tensors of a file by name. They refer to content.
func Read(content []byte) (map[string]*Tensor, error) {
	read, storages := readLegacy, storages{}
	if bytes.HasPrefix(content, []byte("PK\x03\x04")) {
		read = readZip
	}
	state, err := read(content, storages)
	if err != nil {
		return nil, err
	}
	tensors, room := map[string]*Tensor{}, uint64(mostRepeats*len(content))
	for name, value := range entries(state) {
		tensor, ok := value.(*Tensor)
		if !ok {
			continue
		}
		if err := tensor.check(room); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		tensors[name], room = tensor, room-tensor.DataLen()
	}
	if len(tensors) == 0 {
		return nil, errors.New("it holds no dictionary of tensors")
	}
	return tensors, nil
}

// readZip reads ARCHIVE/data.pkl, whose storages are the files ARCHIVE/data/KEY.
func readZip(content []byte, storages storages) (any, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	records := map[string][]byte{}
	for _, file := range archive.File {
		start, err := file.DataOffset()
		if err != nil {
			return nil, err
		}
		if start < 0 || start > int64(len(content)) || file.CompressedSize64 > uint64(len(content))-uint64(start) {
			return nil, errCutShort
		}
		if _, name, _ := strings.Cut(file.Name, "/"); file.Method == zip.Store {
			records[name] = content[start:][:file.CompressedSize64]
		} else if strings.HasPrefix(name, "data") {
			return nil, errors.New("it is compressed, which torch.save never does")
		}
	}
	if string(records["byteorder"]) == "big" {
		return nil, errors.New("its numbers are big-endian")
	}
	state, _, err := unpickle(records["data.pkl"], storages)
	for key, storage := range storages {
		storage.elements = records["data/"+key]
	}
	return state, err
}

var legacyMagic, _ = new(big.Int).SetString("1950a86a20f9469cfc6c", 16)

// readLegacy reads five pickles, and then each storage as its number of elements and those.
func readLegacy(content []byte, storages storages) (_ any, err error) {
	const magic, state, keys = 0, 3, 4 // between them are a version and a description of the machine
	var pickles [5]any
	for i := range pickles {
		pickles[i], content, err = unpickle(content, storages)
		if err != nil {
			return nil, err
		}
		if number, ok := pickles[magic].(*big.Int); !ok || number.Cmp(legacyMagic) != 0 {
			return nil, errors.New("torch.save did not write it")
		}
	}
	order, ok := pickles[keys].(*types.List)
	if !ok {
		return nil, errors.New("it has no list of storages")
	}
	for _, key := range *order {
		name, _ := key.(string)
		storage := storages[name]
		if storage == nil {
			return nil, fmt.Errorf("no tensor is in its storage %q", name)
		}
		if len(content) < 8 || binary.LittleEndian.Uint64(content) > uint64(len(content)-8)/storage.kind.Size() {
			return nil, errCutShort
		}
		end := 8 + binary.LittleEndian.Uint64(content)*storage.kind.Size()
		storage.elements, content = content[8:end], content[end:]
	}
	return pickles[state], nil
}

// entries returns the items of a dictionary whose keys are strings.
func entries(dictionary any) map[string]any {
	items := map[string]any{}
	add := func(key, value any) {
		if name, ok := key.(string); ok {
			items[name] = value
		}
	}
	switch dictionary := dictionary.(type) {
	case *types.OrderedDict:
		for key, entry := range dictionary.Map {
			add(key, entry.Value)
		}
	case *types.Dict:
		for _, entry := range *dictionary {
			add(entry.Key, entry.Value)
		}
	}
	return items
}
