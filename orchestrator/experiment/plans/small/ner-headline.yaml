extends: ../suite/ner.yaml
title: Spanish entities from mBERT sources

languages:
  es:
    train: {path: $POLYVIEW_DATA/ner/es/train.txt.gz, encoding: latin1}
    test: {path: $POLYVIEW_DATA/ner/es/test.txt.gz, encoding: latin1}
  de: {train: $POLYVIEW_DATA/ner/de/train.tsv.gz, source-training: {seed: 2}}
  en: {train: $POLYVIEW_DATA/ner/en/train.tsv.gz, source-training: {seed: 3}}
  nl: {train: {path: $POLYVIEW_DATA/ner/nl/train.txt.gz, encoding: latin1}, source-training: {seed: 1, sentences: all}}

targets: [es]
source-training: {sentences: 6000, settings: {encoder: google-bert/bert-base-multilingual-cased, freeze-layers: 3}}
score-on: test
unlabeled: [all]
methods: [dt-mean, sub]
variants:
  standard: {}
  best: {effort: best}
