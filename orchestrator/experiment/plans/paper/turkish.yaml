extends: table2.yaml
title: "Appendix C: Turkish from distant languages"

languages:
  en:
    train: $UD/UD_English-EWT/en_ewt-ud-train.conllu
    dev: $UD/UD_English-EWT/en_ewt-ud-dev.conllu
  zh:
    train: $UD/UD_Chinese-GSD/zh_gsd-ud-train.conllu
  ar:
    train: $UD/UD_Arabic-PADT/ar_padt-ud-train.conllu
  vi:
    train: $UD/UD_Vietnamese-VTB/vi_vtb-ud-train.conllu
  tr:
    train: $UD/UD_Turkish-IMST/tr_imst-ud-train.conllu
    test: $UD/UD_Turkish-IMST/tr_imst-ud-test.conllu

targets: [tr]
sources: [en, zh, ar, vi]
methods: [dt-mean, soft-avg, soft-sim, sub]
