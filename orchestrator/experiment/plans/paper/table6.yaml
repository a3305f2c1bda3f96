# The paper's table is one Spanish sentence on which each source is right about other words.
# This plan measures that on the whole test set: the sources, their mean, the best of them, the
# best for each word, and learnt weights for each sentence and each word.
extends: table1-ner.yaml
title: "Table 6: negative transfer, Spanish"
targets: [es]
methods: [dt-mean, dt-best, dt-gold, sent, sub]
seeds: [1]
