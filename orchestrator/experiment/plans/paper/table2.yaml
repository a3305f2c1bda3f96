# No settings are published for parsing, so these are those for parts of speech.
extends: table1-pos.yaml
title: "Table 2: parsing"
task: dep
labels: all # each treebank has its own subtypes

source-training:
  settings: {head-lr: 1e-3} # a new biaffine head hardly learns at the encoder's rate
