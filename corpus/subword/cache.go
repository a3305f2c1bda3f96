package subword

import (
	"strings"
	"sync"
)

// These bound the cache at about 15 MB of ordinary words, and 60 MB at worst.
const (
	cachedWords       = 1 << 17
	longestCachedWord = 64 // bytes, and pieces: normalizing can make one character eighteen
)

// wordCache remembers the pieces of words. It starts afresh when full, which
// costs little because the frequent words are back within a few sentences.
type wordCache struct {
	mu     sync.RWMutex
	pieces map[string][]int32
}

func (c *wordCache) get(word string) ([]int32, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	ids, ok := c.pieces[word]
	return ids, ok
}

func (c *wordCache) put(word string, ids []int32) {
	if len(word) > longestCachedWord || len(ids) > longestCachedWord {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pieces == nil || len(c.pieces) >= cachedWords {
		c.pieces = make(map[string][]int32)
	}
	// The word may be a slice of a whole file, which the key must not keep alive.
	c.pieces[strings.Clone(word)] = ids
}
