package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

var errNoRoom = errors.New("can't keep a temporary copy")

func noRoomError(cause error) error {
	return fmt.Errorf("%w (%w); set TMPDIR to a folder with room for it, or give a file", errNoRoom, cause)
}

// spool keeps what can be read only once. It takes no more from its pipe than
// is asked for, so that a mistake is reported before the rest has come.
type spool struct {
	pipe   io.ReadCloser
	copied interface {
		io.ReaderAt
		io.WriteCloser
	}
	size  int64
	ended bool
}

func newSpool(file File, pipe io.ReadCloser, inMemory bool) (blockSource, error) {
	s := &spool{pipe: pipe, copied: &memoryFile{}}
	if inMemory {
		return s, nil
	}
	temporary, err := os.CreateTemp("", "polyview-input-")
	if err == nil {
		// Without a name, nothing is left behind however the process ends.
		s.copied, err = temporary, os.Remove(temporary.Name())
	}
	if err != nil {
		_ = s.Close()
		return nil, file.Errorf("%w", noRoomError(err))
	}
	return s, nil
}

func (*spool) bufferBytes() int64 { return blockBytes }

func (s *spool) readAt(ctx context.Context, block []byte, offset int64) (int, error) {
	if !s.ended && offset == s.size {
		data, err := readUntilDone(ctx, io.LimitReader(s.pipe, int64(len(block))))
		if err != nil {
			return 0, err
		}
		if _, err := s.copied.Write(data); err != nil {
			return 0, noRoomError(err)
		}
		s.size, s.ended = s.size+int64(len(data)), len(data) < len(block)
	}
	return s.copied.ReadAt(block, offset)
}

// readUntilDone leaves its read behind if ctx ends, since one on standard input can't be interrupted.
func readUntilDone(ctx context.Context, r io.Reader) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(r)
		done <- err
	}()
	select {
	case err := <-done:
		return data, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *spool) Close() error {
	_ = s.pipe.Close() // it was only read
	return s.copied.Close()
}

type memoryFile struct{ bytes.Buffer }

func (m *memoryFile) ReadAt(p []byte, offset int64) (int, error) {
	return bytes.NewReader(m.Bytes()).ReadAt(p, offset)
}

func (*memoryFile) Close() error { return nil }
