// Package serve answers HTTP requests with a model's tags. docs/serving.md describes them.
package serve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/polyview/polyview/corpus"
	"github.com/polyview/polyview/orchestrator"
	"github.com/polyview/polyview/orchestrator/internal/host"
	"github.com/polyview/polyview/orchestrator/settings"
)

// DefaultAddress can be reached from this machine only.
const DefaultAddress = "127.0.0.1:8080"

// Job serves one model.
type Job struct {
	orchestrator.ModelOptions
	Model string
	// Listen is HOST:PORT, by default DefaultAddress. Port 0 takes a free one.
	Listen string
}

// tagger is what the server needs of a model.
type tagger interface {
	Task() corpus.Task
	Splitting() *corpus.Splitting
	Cutter(ctx context.Context) corpus.Cutter
	Tag(ctx context.Context, sentences [][]string) ([]corpus.Prediction, error)
}

// limits keep one client from taking the server from the others.
type limits struct {
	bodyBytes  int64
	requests   int           // that are being tagged or wait for that, and again that are arriving
	batchBytes int           // of text in one run of the model
	transfer   time.Duration // for a client to send its request, and again to take the answer
}

// batchBytesPerCore is about 256 pieces, from which matrix products run at full rate.
const batchBytesPerCore, mostCores = 1 << 10, 16

func limitsFor(cores int) limits {
	return limits{bodyBytes: 1 << 20, requests: 128, batchBytes: batchBytesPerCore * min(cores, mostCores), transfer: 30 * time.Second}
}

// Run serves until ctx ends. It then answers the requests that have begun, and returns nil.
func (j Job) Run(ctx context.Context) (err error) {
	address := cmp.Or(j.Listen, DefaultAddress)
	_, _, malformed := net.SplitHostPort(address)
	var problems settings.Problems
	problems.Require(j.Model != "", "--model is needed")
	problems.Require(malformed == nil, "--listen must be HOST:PORT, such as %s, not %q", DefaultAddress, address)
	if err := problems.Err(); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another --listen", err)
	}
	defer func() { _ = listener.Close() }() // serving closes it too

	user, options := host.New(j.Options), j.ModelOptions
	options.Progress = func(p orchestrator.Progress) {
		if p.Unit == "bytes" && j.Progress != nil { // of a download, but not of each request
			j.Progress(p)
		}
	}
	model, err := orchestrator.OpenModel(ctx, j.Model, options)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	return serve(ctx, listener, model, limitsFor(user.Runtime.Cores()), user)
}

func serve(ctx context.Context, listener net.Listener, model tagger, limits limits, user host.Host) error {
	cut := func(ctx context.Context, tokens [][]string) ([]corpus.Prediction, error) {
		return model.Cutter(ctx)(tokens)
	}
	tagging, cutting := startQueue(context.WithoutCancel(ctx), model.Tag, limits.batchBytes), startQueue(context.WithoutCancel(ctx), cut, limits.batchBytes)
	defer tagging.close()
	defer cutting.close()
	h := &handler{
		model: model, tagging: tagging, cutting: cutting, limits: limits, user: user,
		places: make(chan struct{}, limits.requests), loopback: listener.Addr().(*net.TCPAddr).IP.IsLoopback(),
	}
	server := &http.Server{Handler: h, ReadTimeout: limits.transfer, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10}
	user.Say("listening on http://%s", listener.Addr())
	if !h.loopback {
		user.Say("anyone who can reach this address can use the model, and the text travels unencrypted")
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
		user.Say("finishing the requests that have begun")
	}
	return errors.Join(err, server.Shutdown(context.WithoutCancel(ctx)))
}
