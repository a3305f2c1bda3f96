package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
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
	resumed := isFile(partial)
	err := c.complete(ctx, remote, partial, report)
	if resumed && errors.Is(err, errCorrupt) { // The earlier part may have been at fault.
		err = c.complete(ctx, remote, partial, report)
	}
	if err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// complete adds the missing bytes to a partial file and verifies it. It removes a corrupt one.
func (c *client) complete(ctx context.Context, remote remoteFile, partial string, report func(int64)) error {
	file, err := os.OpenFile(partial, os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	t := &transfer{client: c, remote: remote, file: file, report: report}
	err = errors.Join(t.run(ctx), file.Close())
	if errors.Is(err, errCorrupt) {
		return errors.Join(err, os.Remove(partial))
	}
	return err
}

// transfer is a download under way.
type transfer struct {
	client *client
	remote remoteFile
	file   *os.File
	report func(done int64)
	done   int64 // bytes in the file
}

func (t *transfer) run(ctx context.Context) (err error) {
	if t.done, err = t.file.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	furthest := t.done
	err = retry(ctx, maxAttempts, func() error {
		err := t.attempt(ctx)
		if transient, ok := errors.AsType[*transientError](err); ok {
			transient.advanced = t.done > furthest
		}
		furthest = max(furthest, t.done)
		return err
	})
	if err != nil {
		return err
	}
	if err := t.verify(); err != nil {
		return err
	}
	return t.file.Sync()
}

func (t *transfer) attempt(ctx context.Context) error {
	if t.done == t.remote.size {
		t.report(t.done)
		return nil
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(t.client.timeouts.stall, func() { cancel(errStalled) })
	defer watchdog.Stop()

	response, err := t.client.request(ctx, http.MethodGet, t.remote.address, t.done)
	if errors.Is(err, errRange) {
		return errCorrupt
	} else if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if t.done > 0 && response.StatusCode != http.StatusPartialContent { // The server sends the whole file.
		if err := t.restart(); err != nil {
			return err
		}
	}
	t.report(t.done)
	return t.receive(response.Body, watchdog)
}

func (t *transfer) restart() (err error) {
	if t.done, err = t.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return t.file.Truncate(0)
}

// receive copies by hand to tell the network's errors, which are retried, from the disk's.
func (t *transfer) receive(body io.Reader, watchdog *time.Timer) error {
	buffer := make([]byte, 256<<10)
	for {
		watchdog.Reset(t.client.timeouts.stall)
		n, readErr := body.Read(buffer)
		if t.remote.size >= 0 && t.done+int64(n) > t.remote.size {
			return errCorrupt
		}
		if n > 0 {
			if _, err := t.file.Write(buffer[:n]); err != nil {
				return err
			}
			t.done += int64(n)
			t.report(t.done)
		}
		switch {
		case readErr == io.EOF && t.done < t.remote.size:
			return &transientError{cause: io.ErrUnexpectedEOF}
		case readErr == io.EOF:
			return nil
		case readErr != nil:
			return &transientError{cause: readErr}
		}
	}
}

func (t *transfer) verify() error {
	hash, header := sha256.New(), ""
	if len(t.remote.hash) == hex.EncodedLen(sha1.Size) {
		hash, header = sha1.New(), fmt.Sprintf("blob %d\x00", t.done) // as Git hashes a file
	}
	hash.Write([]byte(header))
	if _, err := io.Copy(hash, io.NewSectionReader(t.file, 0, t.done)); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != t.remote.hash {
		return errCorrupt
	}
	return nil
}
