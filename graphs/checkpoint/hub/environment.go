package hub

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const defaultEndpoint = "https://huggingface.co"

// environment is the user's settings, read as huggingface_hub reads them.
type environment struct {
	cacheDir string
	endpoint *url.URL
	token    string
	offline  bool
	// How long the hub may take to describe a file, and to send the next bytes of one.
	lookupTimeout, stallTimeout time.Duration
}

func readEnvironment() (environment, error) {
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
	cacheDir, err := expand(cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(home, "hub")))
	if err != nil {
		return environment{}, fmt.Errorf("no folder for downloaded models: %w; set HF_HOME", err)
	}
	address := cmp.Or(os.Getenv("HF_ENDPOINT"), defaultEndpoint)
	endpoint, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "https" && endpoint.Scheme != "http" {
		return environment{}, fmt.Errorf("HF_ENDPOINT must be an address such as %s", defaultEndpoint)
	}
	return environment{
		cacheDir:      cacheDir,
		endpoint:      endpoint,
		token:         readToken(home),
		offline:       isTrue(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		lookupTimeout: readSeconds("HF_HUB_ETAG_TIMEOUT", 10*time.Second),
		stallTimeout:  readSeconds("HF_HUB_DOWNLOAD_TIMEOUT", time.Minute),
	}, nil
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}

func readSeconds(variable string, fallback time.Duration) time.Duration {
	if duration, err := time.ParseDuration(os.Getenv(variable) + "s"); err == nil && duration > 0 {
		return duration
	}
	return fallback
}

// readToken returns "" if there is none to read: public models need no token.
func readToken(home string) string {
	if isTrue(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		return ""
	}
	if token := strings.TrimSpace(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))); token != "" {
		return token
	}
	path, _ := expand(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(home, "token")))
	saved, _ := os.ReadFile(path)
	return strings.TrimSpace(string(saved))
}

// expand replaces a leading ~ and the variables that are set.
func expand(path string) (string, error) {
	path = os.Expand(path, func(name string) string { return cmp.Or(os.Getenv(name), "$"+name) })
	if path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, path[1:]), err
}
