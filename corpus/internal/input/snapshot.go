package input

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"os"
	"strings"
	"sync"
)

// blockBytes makes the checksums a 32,768th of the file's size.
const blockBytes = 1 << 18

var errChanged = errors.New("the file changed while it was being read; run again once nothing writes to it")

// snapshot reads a file any number of times, and gives the same bytes each
// time or an error. A block is checked before any of it is used.
type snapshot struct {
	blocks blockSource
	seed   maphash.Seed

	mu        sync.Mutex
	checksums []uint64 // of each block, as it was first read
}

// blockSource is a regular file or a spool. Its blocks are first read in order.
type blockSource interface {
	readAt(ctx context.Context, block []byte, offset int64) (int, error)
	bufferBytes() int64
	io.Closer
}

type regularFile struct {
	io.ReaderAt
	io.Closer
	size int64
}

// bufferBytes has room for one byte more than a small file, to find its end.
func (f regularFile) bufferBytes() int64 { return min(blockBytes, f.size+1) }

func (f regularFile) readAt(_ context.Context, block []byte, offset int64) (int, error) {
	return f.ReadAt(block, offset)
}

func openBlocks(file File, spoolsInMemory bool) (blockSource, error) {
	if content := strings.NewReader(file.Content); content.Size() > 0 {
		return regularFile{content, io.NopCloser(content), content.Size()}, nil
	}
	if file.Reader != nil {
		return newSpool(file, io.NopCloser(file.Reader), spoolsInMemory)
	}
	if file.Path == "-" {
		return newSpool(file, io.NopCloser(os.Stdin), spoolsInMemory)
	}
	opened, err := os.Open(file.Path)
	if err != nil {
		return nil, err
	}
	if info, err := opened.Stat(); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		return regularFile{opened, opened, info.Size()}, nil
	}
	return newSpool(file, opened, spoolsInMemory)
}

func (s *snapshot) reader(ctx context.Context) *snapshotReader {
	return &snapshotReader{ctx: ctx, snapshot: s, buffer: make([]byte, s.blocks.bufferBytes())}
}

// isUnchanged compares a block with its first reading.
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
	ctx       context.Context
	snapshot  *snapshot
	buffer    []byte
	unread    []byte
	nextBlock int
	err       error // follows unread
}

func (r *snapshotReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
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
	count, err := r.snapshot.blocks.readAt(r.ctx, r.buffer, int64(r.nextBlock)*blockBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !r.snapshot.isUnchanged(r.nextBlock, r.buffer[:count]) {
		return nil, errChanged
	}
	r.nextBlock++
	return r.buffer[:count], err
}

// Bytes gives the file as it is saved, to be read in any order.
func (d *Document) Bytes() (*io.SectionReader, error) {
	size, err := io.Copy(io.Discard, d.snapshot.reader(d.Context))
	if err != nil {
		return nil, d.explain(err, 1)
	}
	return io.NewSectionReader(savedBytes{d}, 0, size), nil
}

type savedBytes struct{ *Document }

func (s savedBytes) ReadAt(p []byte, offset int64) (int, error) {
	reader := s.snapshot.reader(s.Context)
	reader.nextBlock = int(offset / blockBytes)
	if _, err := io.CopyN(io.Discard, reader, offset%blockBytes); err != nil {
		return 0, err
	}
	return io.ReadFull(reader, p)
}
