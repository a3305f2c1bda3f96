package experiment_test

import (
	"context"
	"fmt"
	"log"

	"github.com/polyview/polyview/orchestrator/experiment"
)

func ExampleJob_Run() {
	results, err := experiment.Job{Plan: "plan.yaml", Out: "ner"}.Run(context.Background())
	if results != nil { // even if some runs failed
		fmt.Print(results.Markdown())
	}
	if err != nil {
		log.Fatal(err)
	}
}
