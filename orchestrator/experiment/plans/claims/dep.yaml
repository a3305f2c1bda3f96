# No settings are published for parsing.
extends: pos.yaml
title: The paper's claims, Catalan trees
task: dep
labels: all

source-training:
  settings: {epochs: 3, lr: 1e-4}
settings: {mu: 0.1, lr: 1e-4}
