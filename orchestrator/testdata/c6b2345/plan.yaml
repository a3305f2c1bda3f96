task: ner
languages:
  target: {train: text.txt, test: test.txt}
  other: {train: source.txt}
settings: {encoder: encoder}
labeled: [8]
methods: [dt-mean, finetune, sub]
