package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"time"
)

var (
	errCorrupt = errors.New("the content doesn't match its hash; try again, and check any proxy or mirror in between")
	errStalled = errors.New("the server stopped sending")
)

// download writes a file to path, by way of a partial file that a later call
// resumes. The caller holds the blob's lock.
func (c *client) download(ctx context.Context, remote remoteFile, path string, report func(done int64)) error {
	if err := makeParent(path); err != nil {
		return err
	}
	partial := path + ".incomplete"
	file, err := os.OpenFile(partial, os.O_RDWR|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return err
	}
	t := &transfer{client: c, remote: remote, file: file, report: report}
	t.done, _ = file.Seek(0, io.SeekEnd) // or else the hash won't match
	resumed := t.done > 0
	err = t.run(ctx)
	if resumed && errors.Is(err, errCorrupt) && t.restart() == nil { // The earlier part may have been at fault.
		err = t.run(ctx)
	}
	switch err := errors.Join(err, file.Close()); {
	case errors.Is(err, errCorrupt):
		return errors.Join(err, os.Remove(partial))
	case err != nil:
		return err
	}
	return os.Rename(partial, path)
}

// transfer is a download under way.
type transfer struct {
	client   *client
	remote   remoteFile
	file     *os.File
	report   func(done int64)
	done     int64       // bytes in the file
	watchdog *time.Timer // ends an attempt that has stalled
}

// run adds the missing bytes and verifies the file. An attempt that gets further than any before it
// starts the count of attempts afresh, so a long download survives any number of dropped connections.
func (t *transfer) run(ctx context.Context) error {
	for whole := false; !whole; {
		furthest := t.done
		err := retry(ctx, maxAttempts, func() error {
			err := t.attempt(ctx)
			whole = err == nil
			if isTransient(err) && t.done > furthest {
				return nil
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return t.verify()
}

func (t *transfer) attempt(ctx context.Context) error {
	t.report(t.done)
	if t.done == t.remote.size {
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	t.watchdog = time.AfterFunc(t.client.stallTimeout, func() { cancel(errStalled) })
	defer t.watchdog.Stop()

	response, err := t.client.request(ctx, http.MethodGet, t.remote.address, t.done)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if t.done > 0 && response.StatusCode != http.StatusPartialContent { // The server sends the whole file.
		if err := t.restart(); err != nil {
			return err
		}
	}
	_, err = io.CopyBuffer(t, response.Body, make([]byte, 256<<10))
	if err == nil && t.done < t.remote.size {
		err = io.ErrUnexpectedEOF
	}
	if _, ofDisk := errors.AsType[*fs.PathError](err); err == nil || ofDisk || errors.Is(err, errCorrupt) {
		return err
	}
	return &transientError{cause: err}
}

func (t *transfer) restart() error {
	t.done = 0
	return t.file.Truncate(0)
}

func (t *transfer) Write(part []byte) (int, error) {
	if t.remote.size >= 0 && t.done+int64(len(part)) > t.remote.size {
		return 0, errCorrupt
	}
	n, err := t.file.Write(part)
	t.done += int64(n)
	t.report(t.done)
	t.watchdog.Reset(t.client.stallTimeout)
	return n, err
}

func (t *transfer) verify() error {
	hash := sha256.New()
	if len(t.remote.hash) == hex.EncodedLen(sha1.Size) {
		hash = sha1.New()
		hash.Write(fmt.Appendf(nil, "blob %d\x00", t.done)) // as Git hashes a file
	}
	if _, err := io.Copy(hash, io.NewSectionReader(t.file, 0, t.done)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != t.remote.hash {
		return errCorrupt
	}
	return t.file.Sync()
}
