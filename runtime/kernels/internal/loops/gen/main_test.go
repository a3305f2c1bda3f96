package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A CPU with AVX-512 would run these in the other sets' tests without complaint.
var needsAVX512 = regexp.MustCompile(`(?m)^\s*(VPDPBUSD|\w+32X\d|\w.*\b(Z\d+|K\d|[XY](1[6-9]|[23]\d))\b)`)

func TestTheGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		if committed, err := os.ReadFile(filepath.Join("..", name)); !bytes.Equal(committed, content) {
			t.Errorf("%s is out of date (%v); run go generate ./runtime/kernels/...", name, err)
		}
		if found := needsAVX512.Find(content); found != nil && !strings.HasPrefix(name, "avx512") {
			t.Errorf("%s needs AVX-512: %s", name, found)
		}
	}
}
