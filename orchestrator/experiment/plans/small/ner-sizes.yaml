extends: ner.yaml
title: Spanish entities, by the number of labelled sentences
methods: [finetune, sub]
labeled: [10, 50, 200]
