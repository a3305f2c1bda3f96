// Provider fetches the GPU build of ONNX Runtime without NVIDIA's libraries, and prints the path of its main library.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/polyview/polyview/runtime/install"
)

func main() {
	library, err := install.ObtainProvider(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(library.Path)
}
