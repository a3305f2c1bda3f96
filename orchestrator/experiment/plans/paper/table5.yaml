# The paper's table is the rows of the sources alone.
extends: table1-ner.yaml
title: "Table 5: single sources"
methods: [dt-mean]
tuning: none
