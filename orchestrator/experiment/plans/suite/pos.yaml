extends: ner.yaml
title: Parts of speech, the default run beside finetune
task: pos

languages:
  fi:
    train: $POLYVIEW_DATA/ud/fi/train.conllu.gz
    dev: $POLYVIEW_DATA/ud/fi/dev.conllu.gz
    test: $POLYVIEW_DATA/ud/fi/test.conllu.gz
    dev-sentences: 500
  ca: {train: $POLYVIEW_DATA/ud/ca/train.conllu.gz, test: $POLYVIEW_DATA/ud/ca/test.conllu.gz, dev-sentences: 300}
  tr:
    train: $POLYVIEW_DATA/ud/tr/train.conllu.gz
    dev: $POLYVIEW_DATA/ud/tr/dev.conllu.gz
    test: $POLYVIEW_DATA/ud/tr/test.conllu.gz
    dev-sentences: 500
  en: {train: $POLYVIEW_DATA/ud/en/train.conllu.gz, source-training: {seed: 1}}
  id: {train: $POLYVIEW_DATA/ud/id/train.conllu.gz, source-training: {seed: 2}}
  ru: {train: $POLYVIEW_DATA/ud/ru/train.conllu.gz, source-training: {seed: 3}}

targets: [fi]
sources: [en, id, ru]
source-training: {sentences: 1500}
