extends: table1-ner.yaml
title: "Table 7: five samples of labelled sentences"
methods: [umm, self-training, tri-training, soft-avg, soft-sim, sub]
samples: [1, 2, 3, 4, 5]
