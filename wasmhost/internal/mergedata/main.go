// Mergedata joins the data segments of a built-in module in place, so that no run has to.
package main

import (
	"log"
	"os"

	"github.com/belay-run/belay/wasmhost/internal/binary"
)

func main() {
	for _, name := range os.Args[1:] {
		module, err := os.ReadFile(name)
		if err == nil {
			err = os.WriteFile(name, binary.MergeData(module), 0o644)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
