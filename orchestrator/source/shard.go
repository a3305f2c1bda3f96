package source

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/polyview/polyview/orchestrator/store"
)

// Shard is one of Count parts of a job. Index may run from 0 or from 1, as job arrays do:
// part Count is part 0. The zero Shard is the whole job.
type Shard struct{ Index, Count int }

// Set reads "I/N". Its error continues a sentence that begins with the flag.
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, badIndex := strconv.Atoi(index)
	n, badCount := strconv.Atoi(count)
	*s = Shard{i, n}
	if badIndex == nil && badCount == nil && n > 0 && s.Valid() {
		return nil
	}
	return fmt.Errorf("must be I/N, such as 2/4, with I from 1 to N (or from 0 to N-1), not %q", text)
}

// Valid reports whether Index is one of the parts.
func (s Shard) Valid() bool { return 0 <= s.Index && s.Index <= s.Count }

// owns goes by a sentence's words, so that its copies fall in one shard whatever the files' order.
func (s Shard) owns(key store.Key) bool {
	return s.Count == 0 || binary.LittleEndian.Uint64(key[8:])%uint64(s.Count) == uint64(s.Index%s.Count)
}
