# The paper's claims, on a CPU. docs/results.md has the figures, and docs/development.md describes POLYVIEW_DATA.
title: The paper's claims, Spanish entities
task: ner
labels: [PER, LOC, ORG, MISC]

languages:
  es:
    train: {path: $POLYVIEW_DATA/ner/es/train.txt.gz, encoding: latin1}
    test: {path: $POLYVIEW_DATA/ner/es/test.txt.gz, encoding: latin1}
  de: {train: $POLYVIEW_DATA/ner/de/train.tsv.gz, source-training: {seed: 2}}
  en: {train: $POLYVIEW_DATA/ner/en/train.tsv.gz, source-training: {seed: 3}}
  nl: {train: {path: $POLYVIEW_DATA/ner/nl/train.txt.gz, encoding: latin1}, source-training: {seed: 1}}

source-training:
  settings: {precision: int8, first-pieces: true, epochs: 2, freeze-layers: 3}

settings:
  encoder: google-bert/bert-base-multilingual-cased
  start: encoder
  first-pieces: true
  precision: int8
  decode: argmax
  aggregator-warmup: 0
  aggregator-entropy: 0
  refine-steps: 0
  epochs: 3
  freeze-layers: 3
  lr: 2e-5
  aggregator-lr: 2e-4
  mu: 0.1
  lambda-source: 0.5

labeled: [50]
unlabeled: [4000]
samples: [1, 2, 3]
methods:
  - dt-mean
  - sub
  - soft-avg
  - hard-vote
  - {name: finetune, settings: {epochs: 50}} # an epoch of 50 sentences is four steps
