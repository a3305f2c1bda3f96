# Each source has another encoder, so they make no soup together.
extends: ner.yaml
title: Spanish entities from sources of mixed encoders

languages:
  es:
    train: {path: $POLYVIEW_DATA/ner/es/train.txt.gz, encoding: latin1}
    dev: {path: $POLYVIEW_DATA/ner/es/dev.txt.gz, encoding: latin1}
    test: {path: $POLYVIEW_DATA/ner/es/test.txt.gz, encoding: latin1}
    dev-sentences: 500
  nl:
    train: {path: $POLYVIEW_DATA/ner/nl/train.txt.gz, encoding: latin1}
    source-training: {seed: 1, sentences: all, settings: {encoder: google-bert/bert-base-multilingual-cased, freeze-layers: 3}}
  en: {model: dslim/bert-base-NER}
  de: {train: $POLYVIEW_DATA/ner/de/train.tsv.gz, source-training: {seed: 2}}

targets: [es]
sources: [nl, en, de]
methods: [sub, soft-avg]
