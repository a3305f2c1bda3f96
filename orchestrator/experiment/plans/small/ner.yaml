# For two CPU cores. docs/development.md describes POLYVIEW_DATA.
title: Spanish entities, every method
task: ner
labels: [PER, LOC, ORG, MISC]

languages:
  es:
    train: {path: $POLYVIEW_DATA/ner/es/train.txt.gz, encoding: latin1}
    dev: {path: $POLYVIEW_DATA/ner/es/dev.txt.gz, encoding: latin1}
    test: {path: $POLYVIEW_DATA/ner/es/test.txt.gz, encoding: latin1}
  nl:
    train: {path: $POLYVIEW_DATA/ner/nl/train.txt.gz, encoding: latin1}
  de:
    train: $POLYVIEW_DATA/ner/de/train.tsv.gz
  en:
    train: $POLYVIEW_DATA/ner/en/train.tsv.gz

targets: [es]
source-training:
  sentences: 3000
  settings: {epochs: 2, freeze-layers: 6, first-pieces: true}

settings:
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
  start: encoder
  first-pieces: true

labeled: [50]
unlabeled: [1000]
methods:
  - dt-gold
  - dt-best
  - finetune
  - dt-vote
  - dt-max
  - dt-mean
  - hard-cat
  - hard-vote
  - hard-max
  - hard-mean
  # Their epochs are of all the sources' sentences.
  - {name: umm, settings: &pooled {epochs: 1, rounds: 2}}
  - {name: self-training, settings: *pooled}
  - {name: tri-training, settings: *pooled}
  - {name: soft-avg, seeds: &five [1, 2, 3, 4, 5]}
  - soft-sim
  - lang
  - sent
  - {name: sub, seeds: *five}
