extends: table1-ner.yaml
title: "Table 3: ablations"
methods: [sub]
samples: [1, 2, 3, 4, 5]
variants:
  full model: {}
  without the aggregated view's cross-entropy: {lambda-source: 0}
  without the target view's cross-entropy: {lambda-target: 0}
  without both cross-entropies: {lambda-source: 0, lambda-target: 0}
  without the consensus: {consensus: none, epochs: 50} # an epoch is then of the labelled sentences
