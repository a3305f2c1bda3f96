// Package cudatest runs tests on ONNX Runtime's real CUDA provider without a GPU, over a stand-in for
// NVIDIA's libraries. It shows where each node runs and what it launches: everything but the arithmetic.
package cudatest

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/polyview/polyview/runtime/install"
	"github.com/polyview/polyview/runtime/scratch"
)

const logVariable = "POLYVIEW_STANDIN_LOG"

//go:embed testdata/standin.c
var standIn []byte

// Main is a TestMain. It starts the tests anew on the stand-in, since the loader reads its search path only once.
func Main(m *testing.M) {
	if os.Getenv(logVariable) != "" {
		m.Run()
	} else if err := scratch.In(os.TempDir(), restart); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func restart(dir string) error {
	library, err := install.ObtainProvider(context.Background())
	if err != nil {
		return err
	}
	if err := compile(dir, library.CUDAProvider()); err != nil {
		return err
	}
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), "LD_LIBRARY_PATH="+dir, install.LibraryVariable+"="+library.Path, logVariable+"="+filepath.Join(dir, "log"))
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}

// versions gives each function the version under which the provider asks for it.
const versions = `libcudart.so.13 { cuda*; __cuda*; }; libcublasLt.so.13 { cublasLt*; }; libcublas.so.13 { cublas[!L]*; };`

var (
	libraries = []string{"libcuda.so.1", "libcudart.so.13", "libcublas.so.13", "libcublasLt.so.13", "libcurand.so.10", "libcudnn.so.9"}
	// The provider imports most functions, and looks up cuDNN's by name. Both kinds of name are in its file.
	function = regexp.MustCompile(`^(__cuda|cuda|cublas|cudnn|cu)[A-Z]\w+$`)
	computes = regexp.MustCompile(`(?i)gemm|geam|matmul$|scal_|copy_|Memcpy2D|ReduceTensor$|AddTensor|Forward$|Execute$`)
)

// compile makes one library that has all the names of NVIDIA's.
func compile(dir, provider string) error {
	image, err := os.ReadFile(provider)
	if err != nil {
		return err
	}
	names := []string{"cuInit"}
	for name := range strings.SplitSeq(string(image), "\x00") {
		if (strings.HasPrefix(name, "cu") || strings.HasPrefix(name, "__cu")) && function.MatchString(name) {
			names = append(names, name)
		}
	}
	stubs := "void note(const char *, const char *);\n"
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		body := "return 0;"
		if computes.MatchString(name) {
			body = fmt.Sprintf("note(\"launch\", %q); %s", name, body)
		}
		stubs += fmt.Sprintf("__attribute__((weak)) long %s(void) { %s }\n", name, body)
	}
	for name, content := range map[string][]byte{"standin.c": standIn, "stubs.c": []byte(stubs), "versions": []byte(versions)} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
	for _, name := range libraries {
		err = errors.Join(err, os.Symlink("standin.so", filepath.Join(dir, name)))
	}
	cc := exec.Command("cc", "-O", "-shared", "-fPIC", "-Wl,-z,nodelete,--version-script=versions", "-o", "standin.so", "standin.c", "stubs.c")
	cc.Dir, cc.Stderr = dir, os.Stderr
	return errors.Join(err, cc.Run())
}
