# For two CPU cores. docs/development.md describes POLYVIEW_DATA.
title: Catalan parts of speech
task: pos

languages:
  ca:
    train: $POLYVIEW_DATA/ud/ca/train.conllu.gz
    test: $POLYVIEW_DATA/ud/ca/test.conllu.gz
  en:
    train: $POLYVIEW_DATA/ud/en/train.conllu.gz
  id:
    train: $POLYVIEW_DATA/ud/id/train.conllu.gz
  ru:
    train: $POLYVIEW_DATA/ud/ru/train.conllu.gz

targets: [ca]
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
  - finetune
  - dt-mean
  - hard-mean
  - {name: soft-avg, seeds: &five [1, 2, 3, 4, 5]}
  - lang
  - sent
  - {name: sub, seeds: *five}
