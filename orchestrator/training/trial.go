package training

import (
	"context"
	"encoding/json"
	"io"

	"github.com/polyview/polyview/orchestrator/network"
	"github.com/polyview/polyview/orchestrator/settings"
)

// Try runs the stages with no log, saved state, development set or message, and returns a learner. The name goes before its progress.
func (c Course) Try(ctx context.Context, name string, learner int) (network.Network, error) {
	if show := c.Host.Progress; show != nil {
		c.Host.Progress = func(state settings.Progress) {
			state.Stage = name + ", " + state.Stage
			show(state)
		}
	}
	c.Host.Notify, c.StatePath, c.Data.Dev = nil, "", nil
	p := c.newProgress()
	for ; p.at.Run < len(p.runs()); p.advance() {
		if err := p.train(ctx, nil, false, json.NewEncoder(io.Discard)); err != nil {
			return network.Network{}, err
		}
	}
	err := p.begin(learner)
	return p.learners[learner], err
}
