package store

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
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
//	index     per sentence, its key and its number of words
//	float32   every sentence's probabilities
//	float16   every sentence's states
//	float16   every sentence's roles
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
	Precision                          [4]byte
	Roles                              uint32
}

type indexRow struct {
	Key   Key
	Words uint32
}

// chunk is a mapped file. Its labels point into the mapping.
type chunk struct {
	mapped     mmap.MMap
	arithmetic Arithmetic
	labels     map[Key]aggregation.SoftLabels
	words      int
}

func headerOf(source Source, precision graphs.Precision, sentences uint32) header {
	return header{
		Magic: magic, Version: formatVersion, Sentences: sentences, Precision: [4]byte([]byte(precision)),
		Labels: uint32(source.Labels), Hidden: uint32(source.Hidden), Roles: uint32(source.Roles),
	}
}

func writeChunk(file io.Writer, source Source, precision graphs.Precision, keys []Key, labels []aggregation.SoftLabels) error {
	index := make([]indexRow, len(keys))
	for i, sentence := range labels {
		index[i] = indexRow{keys[i], uint32(len(sentence.States)/source.Hidden - 1)}
	}
	checksum := crc32.New(castagnoli)
	content := bufio.NewWriterSize(io.MultiWriter(file, checksum), 256<<10) // which keeps its first error for Flush
	_ = binary.Write(content, binary.LittleEndian, headerOf(source, precision, uint32(len(keys))))
	_ = binary.Write(content, binary.LittleEndian, index)
	for _, sentence := range labels {
		_, _ = content.Write(graphs.Vector(sentence.Probabilities...).Bytes)
	}
	for _, sentence := range labels {
		_, _ = content.Write(graphs.Vector(sentence.States...).Bytes)
	}
	for _, sentence := range labels {
		_, _ = content.Write(graphs.Vector(sentence.Roles...).Bytes)
	}
	if err := content.Flush(); err != nil {
		return err
	}
	return binary.Write(file, binary.LittleEndian, checksum.Sum32())
}

// openChunk takes the widths that the chunk must have, or with nil believes its own.
func openChunk(path string, source *Source) (*chunk, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // the mapping outlives it
	if info, err := file.Stat(); err == nil && info.Size() < int64(binary.Size(header{})+crc32.Size) {
		return nil, errDamaged
	}
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	c := &chunk{mapped: mapped, arithmetic: Arithmetic{Kind: kindOf(path)}}
	if err := c.parse(source); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), c.close())
	}
	return c, nil
}

// withChunk maps a chunk for the length of a call.
func withChunk(path string, source *Source, use func(*chunk) error) error {
	c, err := openChunk(path, source)
	if err != nil {
		return err
	}
	return errors.Join(use(c), c.close())
}

func (c *chunk) parse(source *Source) error {
	var head header
	offset, _ := binary.Decode(c.mapped, binary.LittleEndian, &head) // the size has been checked
	if head.Magic == magic && head.Version > formatVersion && c.verify() == nil {
		return fmt.Errorf("store format %d is newer than this polyview reads (%d); upgrade, or use another --store", head.Version, formatVersion)
	}
	c.arithmetic.Precision = graphs.Precision(head.Precision[:])
	if source == nil {
		if max(head.Labels, head.Hidden, head.Roles) > 1<<20 { // which keeps the sizes from overflowing
			return errDamaged
		}
		source = &Source{Labels: int(head.Labels), Hidden: int(head.Hidden), Roles: int(head.Roles)}
	}
	if head != headerOf(*source, c.arithmetic.Precision, head.Sentences) || !slices.Contains(bestFirst, c.arithmetic.Precision) {
		return errDamaged
	}
	if int(head.Sentences) > (len(c.mapped)-offset)/binary.Size(indexRow{}) {
		return errDamaged
	}
	index := make([]indexRow, head.Sentences)
	indexSize, _ := binary.Decode(c.mapped[offset:], binary.LittleEndian, index)
	return c.locate(*source, index, c.mapped[offset+indexSize:])
}

// locate finds each sentence's labels in the rest of the chunk.
func (c *chunk) locate(source Source, index []indexRow, body []byte) error {
	numbers, nodes := 0, 0
	for _, row := range index {
		if int(row.Words) > len(body) || numbers > len(body) { // which also keeps the sums from overflowing
			return errDamaged
		}
		numbers += source.probabilities(int(row.Words))
		nodes += 1 + int(row.Words)
	}
	if len(body) != 4*numbers+2*nodes*(source.Hidden+source.Roles)+crc32.Size {
		return errDamaged
	}
	probabilities, states := graphs.View[float32](body), graphs.View[float16.Float16](body[4*numbers:])
	roles := states[nodes*source.Hidden:]
	c.labels = make(map[Key]aggregation.SoftLabels, len(index))
	for _, row := range index {
		words := int(row.Words)
		labels := aggregation.SoftLabels{Probabilities: take(&probabilities, source.probabilities(words)), States: take(&states, (1+words)*source.Hidden)}
		if source.Roles > 0 {
			labels.Roles = take(&roles, (1+words)*source.Roles)
		}
		c.labels[row.Key] = labels
		c.words += words
	}
	return nil
}

func take[E any](from *[]E, count int) (taken []E) {
	taken, *from = (*from)[:count:count], (*from)[count:]
	return taken
}

func (c *chunk) verify() error {
	end := len(c.mapped) - crc32.Size
	if crc32.Checksum(c.mapped[:end], castagnoli) != binary.LittleEndian.Uint32(c.mapped[end:]) {
		return errDamaged
	}
	return nil
}

func (c *chunk) close() error { return c.mapped.Unmap() }
