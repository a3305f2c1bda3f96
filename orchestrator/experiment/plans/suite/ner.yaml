# The accuracy suite, for two CPU cores. docs/results.md has its figures, and docs/development.md describes POLYVIEW_DATA.
title: Entities, the default run beside finetune
task: ner

languages:
  es:
    train: {path: $POLYVIEW_DATA/ner/es/train.txt.gz, encoding: latin1}
    dev: {path: $POLYVIEW_DATA/ner/es/dev.txt.gz, encoding: latin1}
    test: {path: $POLYVIEW_DATA/ner/es/test.txt.gz, encoding: latin1}
    dev-sentences: 500
  sw: {train: $POLYVIEW_DATA/ner/sw/train.txt.gz, dev: $POLYVIEW_DATA/ner/sw/dev.txt.gz, test: $POLYVIEW_DATA/ner/sw/test.txt.gz}
  yo: {train: $POLYVIEW_DATA/ner/yo/train.txt.gz, dev: $POLYVIEW_DATA/ner/yo/dev.txt.gz, test: $POLYVIEW_DATA/ner/yo/test.txt.gz}
  en-uner: {train: $POLYVIEW_DATA/ner/en-uner/train.iob2.gz, test: $POLYVIEW_DATA/ner/en-uner/test.iob2.gz, dev-sentences: 500}
  de: {train: $POLYVIEW_DATA/ner/de/train.tsv.gz, source-training: {seed: 2}}
  en: {train: $POLYVIEW_DATA/ner/en/train.tsv.gz, source-training: {seed: 3}}
  nl: {train: {path: $POLYVIEW_DATA/ner/nl/train.txt.gz, encoding: latin1}, source-training: {seed: 1}}

targets: [es, sw, yo]
sources: [de, en, nl]
source-training:
  sentences: 3000
  settings: {encoder: distilbert/distilbert-base-multilingual-cased, epochs: 2, freeze-layers: 1, first-pieces: true}

settings: {precision: int8}

score-on: dev
labeled: [50]
unlabeled: [1000]
samples: [1, 2, 3]
methods:
  - sub
  - {name: finetune, settings: {freeze-layers: 4, weight-decay: 0.01}} # as the command has them
