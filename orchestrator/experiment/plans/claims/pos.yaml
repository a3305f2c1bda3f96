extends: ner.yaml
title: The paper's claims, Catalan parts of speech
task: pos
labels: [ADJ, ADP, ADV, AUX, CCONJ, DET, INTJ, NOUN, NUM, PART, PRON, PROPN, PUNCT, SCONJ, SYM, VERB, X]

languages:
  ca: {train: $POLYVIEW_DATA/ud/ca/train.conllu.gz, test: $POLYVIEW_DATA/ud/ca/test.conllu.gz}
  en: {train: $POLYVIEW_DATA/ud/en/train.conllu.gz, source-training: {seed: 1}}
  id: {train: $POLYVIEW_DATA/ud/id/train.conllu.gz, source-training: {seed: 2}}
  ru: {train: $POLYVIEW_DATA/ud/ru/train.conllu.gz, source-training: {seed: 3}}

settings: {mu: 0.5, lambda-source: 1}
unlabeled: [all]
