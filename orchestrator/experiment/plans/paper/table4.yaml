extends: table8.yaml
title: "Table 4: sizes, German"
targets: [de]
