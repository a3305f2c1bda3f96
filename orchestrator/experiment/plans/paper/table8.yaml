extends: table1-ner.yaml
title: "Table 8: sizes"
labeled: [10, 50, 200, 1000]
unlabeled: [1000, 2000, 4000, all]
methods:
  - {name: finetune, unlabeled: [0], settings: {epochs: 50}}
  - sub
