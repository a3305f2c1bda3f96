extends: ner.yaml
title: Spanish entities with mBERT

languages:
  es:
    train: {path: $POLYVIEW_DATA/ner/es/train.txt.gz, encoding: latin1}
    dev: {path: $POLYVIEW_DATA/ner/es/dev.txt.gz, encoding: latin1}
    test: {path: $POLYVIEW_DATA/ner/es/test.txt.gz, encoding: latin1}
  nl:
    train: {path: $POLYVIEW_DATA/ner/nl/train.txt.gz, encoding: latin1}
    source-training: {sentences: all}
  de:
    train: $POLYVIEW_DATA/ner/de/train.tsv.gz
  en:
    train: $POLYVIEW_DATA/ner/en/train.tsv.gz

source-training:
  sentences: 6000
  settings: {freeze-layers: 3}

settings: {encoder: google-bert/bert-base-multilingual-cased, epochs: 2}
unlabeled: [all]
methods: [dt-mean, soft-avg, sub]
