extends: pos.yaml
title: Catalan dependency trees
task: dep

source-training:
  settings: {epochs: 4} # a new biaffine head needs more steps than a tagger
