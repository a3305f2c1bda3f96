package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"

	"github.com/edsrzf/mmap-go"
	"github.com/x448/float16"

	"github.com/polyview/polyview/aggregation"
	"github.com/polyview/polyview/graphs"
)

// A chunk is, in little-endian order:
//
//	header
//	precision four bytes: fp32, fp16 or int8. Version 1 has none, and is fp32.
//	index     per sentence, its key and its number of words
//	float32   every sentence's probabilities
//	float16   every sentence's states
//	uint32    CRC-32C of all the above
//
// Every version starts with Magic and Version and ends with that checksum.
const formatVersion = 2

var (
	magic      = [4]byte{'P', 'V', 'S', 'L'}
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	errDamaged = errors.New("damaged chunk")
)

type header struct {
	Magic                              [4]byte
	Version, Sentences, Labels, Hidden uint32
}

type indexRow struct {
	Key   Key
	Words uint32
}

// chunk is a mapped file. Its labels point into the mapping.
type chunk struct {
	mapped    mmap.MMap
	precision graphs.Precision
	labels    map[Key]aggregation.SoftLabels
}

func encodeChunk(source Source, precision graphs.Precision, keys []Key, labels []aggregation.SoftLabels) []byte {
	index := make([]indexRow, len(keys))
	size := binary.Size(header{}) + len(precision) + binary.Size(index) + crc32.Size
	for i, sentence := range labels {
		index[i] = indexRow{keys[i], uint32(len(sentence.Probabilities) / source.Labels)}
		size += 4*len(sentence.Probabilities) + 2*len(sentence.States)
	}
	// Appending fails only for types without a fixed size.
	content, _ := binary.Append(make([]byte, 0, size), binary.LittleEndian,
		header{magic, formatVersion, uint32(len(keys)), uint32(source.Labels), uint32(source.Hidden)})
	content, _ = binary.Append(append(content, precision...), binary.LittleEndian, index)
	for _, sentence := range labels {
		content = append(content, graphs.Vector(sentence.Probabilities...).Bytes...)
	}
	for _, sentence := range labels {
		content = append(content, graphs.Vector(sentence.States...).Bytes...)
	}
	return binary.LittleEndian.AppendUint32(content, crc32.Checksum(content, castagnoli))
}

func openChunk(path string, source Source) (*chunk, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // the mapping outlives it
	if info, err := file.Stat(); err == nil && info.Size() < int64(binary.Size(header{})+crc32.Size) {
		return nil, errDamaged
	}
	c := &chunk{precision: graphs.FP32, labels: map[Key]aggregation.SoftLabels{}}
	if c.mapped, err = mmap.Map(file, mmap.RDONLY, 0); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := c.parse(source); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), c.close())
	}
	return c, nil
}

func (c *chunk) parse(source Source) error {
	var head header
	offset, _ := binary.Decode(c.mapped, binary.LittleEndian, &head) // the size has been checked
	if head.Magic == magic && head.Version > formatVersion && c.verify() == nil {
		return fmt.Errorf("store format %d is newer than this polyview reads (%d); upgrade, or use another --store", head.Version, formatVersion)
	}
	if head.Version > 1 {
		c.precision = graphs.Precision(c.mapped[offset:][:len(graphs.FP32)])
		offset += len(c.precision)
	}
	expected := header{magic, min(max(head.Version, 1), formatVersion), head.Sentences, uint32(source.Labels), uint32(source.Hidden)}
	if head != expected || !slices.Contains(bestFirst, c.precision) || int(head.Sentences) > (len(c.mapped)-offset)/binary.Size(indexRow{}) {
		return errDamaged
	}
	index := make([]indexRow, head.Sentences)
	indexSize, _ := binary.Decode(c.mapped[offset:], binary.LittleEndian, index)
	words := 0
	for _, row := range index {
		words += int(row.Words)
	}
	body := c.mapped[offset+indexSize:]
	probabilityBytes := 4 * words * source.Labels
	if len(body) != probabilityBytes+2*(words+len(index))*source.Hidden+crc32.Size {
		return errDamaged
	}

	probabilities, states := graphs.View[float32](body), graphs.View[float16.Float16](body[probabilityBytes:])
	for _, row := range index {
		p, s := int(row.Words)*source.Labels, (1+int(row.Words))*source.Hidden
		c.labels[row.Key] = aggregation.SoftLabels{Probabilities: probabilities[:p:p], States: states[:s:s]}
		probabilities, states = probabilities[p:], states[s:]
	}
	return nil
}

func (c *chunk) verify() error {
	end := len(c.mapped) - crc32.Size
	if crc32.Checksum(c.mapped[:end], castagnoli) != binary.LittleEndian.Uint32(c.mapped[end:]) {
		return errDamaged
	}
	return nil
}

func (c *chunk) close() error { return c.mapped.Unmap() }
