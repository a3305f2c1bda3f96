extends: dep.yaml
title: The departures from the paper, Catalan trees
methods: [sub]
variants:
  our attention: {aggregator-warmup: 1, aggregator-entropy: 0.1}
  our attention and refining: {aggregator-warmup: 1, aggregator-entropy: 0.1, refine-steps: 60}
