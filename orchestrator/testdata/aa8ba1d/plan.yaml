extends: ../plan.yaml
methods: [dt-mean, {name: finetune, settings: {epochs: 2}}, sub, {name: soft-avg, settings: {epochs: 2, refine-steps: 2}}]
source-training: {settings: {epochs: 10, freeze-layers: 1}}
