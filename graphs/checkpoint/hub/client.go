package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const maxRedirects = 10

// client speaks to one hub.
type client struct {
	environment
	http    *http.Client
	lookups uint // attempts to describe a file
}

func newClient(env environment) *client {
	c := &client{environment: env, lookups: maxAttempts}
	c.http = &http.Client{CheckRedirect: c.checkRedirect}
	return c
}

func (c *client) isHub(address *url.URL) bool {
	return address.Scheme == c.endpoint.Scheme && strings.EqualFold(address.Host, c.endpoint.Host)
}

func (c *client) checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) >= maxRedirects {
		return errors.New("too many redirects")
	}
	// net/http alone would pass the token on to a subdomain or another port.
	if !c.isHub(next.URL) {
		next.Header.Del("Authorization")
	}
	// The hub describes a large file in its redirect to the storage host.
	if next.Method == http.MethodHead && next.Response.Header.Get("X-Linked-Etag") != "" {
		return http.ErrUseLastResponse
	}
	return nil
}

// request asks for a file from a byte offset on. The caller closes the body.
func (c *client) request(ctx context.Context, method, address string, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "polyview")
	request.Header.Set("Accept-Encoding", "identity") // Sizes and offsets are those of the file itself.
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := c.http.Do(request)
	if err != nil {
		// Without the address, which after a redirect is a long signed one.
		if failure, ok := errors.AsType[*url.Error](err); ok {
			err = failure.Err
		}
		return nil, &transientError{cause: err}
	}
	if response.StatusCode >= http.StatusBadRequest {
		_ = response.Body.Close()
		return nil, statusError(response)
	}
	return response, nil
}

// remoteFile is what the hub says about a file. Its commit and hash are safe as file names.
type remoteFile struct {
	address      string
	commit, hash string
	size         int64 // -1 if unknown
}

func (c *client) describe(ctx context.Context, name, revision, file string) (remoteFile, error) {
	path := (&url.URL{Path: file}).EscapedPath()
	address := fmt.Sprintf("%s/%s/resolve/%s/%s", c.endpoint, name, url.PathEscape(revision), path)
	var remote remoteFile
	err := retry(ctx, c.lookups, func() error {
		ctx, cancel := context.WithTimeout(ctx, c.lookupTimeout)
		defer cancel()
		response, err := c.request(ctx, http.MethodHead, address, 0)
		if err != nil {
			return err
		}
		remote = describedBy(response)
		return response.Body.Close()
	})
	if err != nil {
		return remoteFile{}, err
	}
	if !commitPattern.MatchString(remote.commit) || !hashPattern.MatchString(remote.hash) {
		// A proxy's login page looks like this, and then the cache should serve.
		return remoteFile{}, &transientError{cause: fmt.Errorf("the server gave no valid commit and hash for %s", file)}
	}
	remote.address = address
	return remote, nil
}

func describedBy(response *http.Response) remoteFile {
	header := func(name string) string { // from the last answer in the chain that has it
		for r := response; r != nil; r = r.Request.Response {
			if value := r.Header.Get(name); value != "" {
				return value
			}
		}
		return ""
	}
	size, err := strconv.ParseInt(header("X-Linked-Size"), 10, 64)
	if err != nil {
		size = -1
		if response.StatusCode == http.StatusOK {
			size = response.ContentLength
		}
	}
	etag := cmp.Or(header("X-Linked-Etag"), header("ETag"))
	return remoteFile{
		commit: header("X-Repo-Commit"),
		hash:   strings.Trim(strings.TrimPrefix(etag, "W/"), `"`),
		size:   max(size, -1),
	}
}
