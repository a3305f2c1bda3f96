package corpus

import (
	"errors"
	"hash/maphash"
	"io"
	"io/fs"
	"os"
	"sync"
)

// blockBytes makes the checksums a 32,768th of the file's size.
const blockBytes = 1 << 18

var errChanged = errors.New("the file changed while it was being read; run again once nothing writes to it")

// snapshot reads a file any number of times, and gives the same bytes each
// time or an error. A block is checked before any of it is used.
type snapshot struct {
	file *os.File
	seed maphash.Seed

	mu        sync.Mutex
	checksums []uint64 // of each block, as it was first read
}

func openSnapshot(file File) (_ *snapshot, err error) {
	s := &snapshot{seed: maphash.MakeSeed()}
	if file.Path == "-" {
		s.file, err = spool(file, os.Stdin)
		return s, err
	}
	opened, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	if info, err := opened.Stat(); err == nil && info.Mode().IsRegular() {
		s.file = opened
		return s, nil
	}
	defer func() { _ = opened.Close() }()
	s.file, err = spool(file, opened)
	return s, err
}

// spool copies what can be read only once to a private file. That has no name,
// so nothing is left behind however the process ends.
func spool(file File, input *os.File) (*os.File, error) {
	const noRoom = "can't keep a temporary copy (%w); set TMPDIR to a folder with room for it, or give a file"
	copied, err := os.CreateTemp("", "polyview-input-")
	if err != nil {
		return nil, file.errorf(noRoom, err)
	}
	if err = os.Remove(copied.Name()); err == nil {
		// The wrappers keep the kernel from copying, whose errors don't say which file failed.
		_, err = io.Copy(struct{ io.Writer }{copied}, struct{ io.Reader }{input})
	}
	if err == nil {
		return copied, nil
	}
	_ = copied.Close()
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == copied.Name() {
		return nil, file.errorf(noRoom, err)
	}
	return nil, err
}

func (s *snapshot) reader() io.Reader {
	return &snapshotReader{snapshot: s, buffer: make([]byte, blockBytes)}
}

// isUnchanged compares a block with its first reading. Blocks are first read in order.
func (s *snapshot) isUnchanged(index int, block []byte) bool {
	checksum := maphash.Bytes(s.seed, block)
	s.mu.Lock()
	defer s.mu.Unlock()
	if index == len(s.checksums) {
		s.checksums = append(s.checksums, checksum)
	}
	return s.checksums[index] == checksum
}

// snapshotReader is one pass over a snapshot.
type snapshotReader struct {
	snapshot       *snapshot
	buffer, unread []byte
	nextBlock      int
	err            error // follows unread
}

func (r *snapshotReader) Read(p []byte) (int, error) {
	if len(r.unread) == 0 && r.err == nil {
		r.unread, r.err = r.readBlock()
	}
	if len(r.unread) == 0 {
		return 0, r.err
	}
	count := copy(p, r.unread)
	r.unread = r.unread[count:]
	return count, nil
}

func (r *snapshotReader) readBlock() ([]byte, error) {
	count, err := r.snapshot.file.ReadAt(r.buffer, int64(r.nextBlock)*blockBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !r.snapshot.isUnchanged(r.nextBlock, r.buffer[:count]) {
		return nil, errChanged
	}
	r.nextBlock++
	return r.buffer[:count], err
}
