# UD names the unpacked release 2.2 of Universal Dependencies. The paper names the languages, not the treebanks.
extends: table1-ner.yaml
title: "Table 1: parts of speech"
task: pos
labels: [ADJ, ADP, ADV, AUX, CCONJ, DET, INTJ, NOUN, NUM, PART, PRON, PROPN, PUNCT, SCONJ, SYM, VERB, X]

languages:
  en:
    train: $UD/UD_English-EWT/en_ewt-ud-train.conllu
    dev: $UD/UD_English-EWT/en_ewt-ud-dev.conllu
    test: $UD/UD_English-EWT/en_ewt-ud-test.conllu
  ca:
    train: $UD/UD_Catalan-AnCora/ca_ancora-ud-train.conllu
    test: $UD/UD_Catalan-AnCora/ca_ancora-ud-test.conllu
  id:
    train: $UD/UD_Indonesian-GSD/id_gsd-ud-train.conllu
    test: $UD/UD_Indonesian-GSD/id_gsd-ud-test.conllu
  hi:
    train: $UD/UD_Hindi-HDTB/hi_hdtb-ud-train.conllu
    test: $UD/UD_Hindi-HDTB/hi_hdtb-ud-test.conllu
  fi:
    train: $UD/UD_Finnish-TDT/fi_tdt-ud-train.conllu
    test: $UD/UD_Finnish-TDT/fi_tdt-ud-test.conllu
  ru:
    train: $UD/UD_Russian-SynTagRus/ru_syntagrus-ud-train.conllu
    test: $UD/UD_Russian-SynTagRus/ru_syntagrus-ud-test.conllu

settings: {epochs: 10, mu: 0.5, lambda-source: 1}
