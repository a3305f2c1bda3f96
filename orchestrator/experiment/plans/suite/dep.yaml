extends: pos.yaml
title: Trees, the default run beside finetune
task: dep
targets: [ca, tr]
source-training: {sentences: 3000, settings: {epochs: 3}}
