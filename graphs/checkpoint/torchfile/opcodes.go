package torchfile

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// A tensor takes some 30 opcodes.
const mostOpcodes = 1 << 20

const stopOpcode, frameOpcode = '.', 0x95

// argument is what follows an opcode: bytes of a fixed number, a count and then that many, or lines.
type argument struct{ fixed, count, lines int }

// arguments lists the opcodes that have one, as Python's pickletools describes them.
var arguments = func() (table [256]argument) {
	for opcodes, form := range map[string]argument{
		"Khq\x80\x82": {fixed: 1}, "M\x83": {fixed: 2}, "Jjr\x84": {fixed: 4}, "G": {fixed: 8},
		"CU\x8a\x8c": {count: 1}, "BTX\x8b": {count: 4}, "\x8d\x8e\x95\x96": {count: 8},
		"FILPSVgp": {lines: 1}, "ci": {lines: 2},
	} {
		for _, opcode := range []byte(opcodes) {
			table[opcode] = form
		}
	}
	return table
}()

// measure returns the length of the first pickle in content. gopickle allocates whatever
// length a pickle claims, so each is first held against the bytes that are there.
func measure(content []byte) (int, error) {
	rest := content
	for range mostOpcodes {
		if len(rest) == 0 {
			return 0, errCutShort
		}
		opcode, form := rest[0], arguments[rest[0]]
		rest = rest[1:]
		if opcode == stopOpcode {
			return len(content) - len(rest), nil
		}
		for range form.lines {
			_, rest, _ = bytes.Cut(rest, []byte("\n"))
		}
		if len(rest) < form.fixed+form.count {
			return 0, errCutShort
		}
		var count [8]byte
		rest = rest[form.fixed+copy(count[:], rest[:form.count]):]
		size := binary.LittleEndian.Uint64(count[:])
		if size > uint64(len(rest)) {
			return 0, errCutShort
		}
		if opcode != frameOpcode { // a frame holds further opcodes
			rest = rest[size:]
		}
	}
	return 0, errors.New("its pickle is far too long for a model's")
}
