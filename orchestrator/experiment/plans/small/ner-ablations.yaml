extends: ner.yaml
title: Spanish entities, ablations
methods: [sub]
variants:
  full model: {}
  without the aggregated view's cross-entropy: {lambda-source: 0}
  # The refining steps are that cross-entropy too.
  without the target view's cross-entropy: {lambda-target: 0, refine-steps: 0}
  without both cross-entropies: {lambda-source: 0, lambda-target: 0, refine-steps: 0}
  without the consensus: {consensus: none}
