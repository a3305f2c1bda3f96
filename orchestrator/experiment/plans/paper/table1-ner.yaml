# Hu et al. (2021) at full size. The other entity plans in this folder extend this one.
# CONLL names a folder with the original files of CoNLL-2002 and CoNLL-2003.
title: "Table 1: entities"
task: ner
labels: [PER, LOC, ORG, MISC]

languages:
  en:
    train: $CONLL/eng.train
    dev: $CONLL/eng.testa
    test: $CONLL/eng.testb
  de:
    train: {path: $CONLL/deu.train, encoding: latin1}
    test: {path: $CONLL/deu.testb, encoding: latin1}
  nl:
    train: {path: $CONLL/ned.train, encoding: latin1}
    test: {path: $CONLL/ned.testb, encoding: latin1}
  es:
    train: {path: $CONLL/esp.train, encoding: latin1}
    test: {path: $CONLL/esp.testb, encoding: latin1}

source-training:
  settings: {precision: fp32, first-pieces: true, batch-size: 32, epochs: 5, lr: 2e-5, head-lr: 2e-5, weight-decay: 0.01, freeze-layers: 3}

settings:
  encoder: google-bert/bert-base-multilingual-cased
  start: encoder
  first-pieces: true
  precision: fp32
  decode: argmax
  aggregator-warmup: 0
  aggregator-entropy: 0
  refine-steps: 0
  batch-size: 16
  epochs: 7
  lr: 2e-5
  weight-decay: 0
  # Where the search starts.
  aggregator-lr: 2e-4
  mu: 0.1
  lambda-source: 0.5
  lambda-target: 1
  lambda-consensus: 1

labeled: [50]
unlabeled: [all]
seeds: [1, 2, 3, 4, 5]
methods:
  - dt-gold
  - dt-best
  - {name: finetune, settings: {epochs: 50}} # an epoch of 50 sentences is four steps
  - dt-vote
  - dt-max
  - dt-mean
  - hard-cat
  - hard-vote
  - hard-max
  - hard-mean
  - umm
  - self-training
  - tri-training
  - soft-avg
  - soft-sim
  - lang
  - sent
  - sub

# The ranges of appendix B.3, one at a time: all their combinations would be 960 runs a method.
tuning:
  language: en
  labeled: [50]
  unlabeled: [all]
  stages:
    - grid: {head-lr: [2e-3, 2e-4, 2e-5]}
    - grid: {mu: [0.05, 0.1, 0.3, 0.5, 0.7]}
      methods: &soft [soft-avg, soft-sim, lang, sent, sub]
    - grid: {lambda-source: [0.5, 1, 3, 10]}
      methods: [lang, sent, sub]
    - grid: {lambda-target: [0.5, 1, 3, 10]}
      methods: *soft
    - grid: {lambda-consensus: [0.5, 1, 3, 10]}
      methods: *soft
