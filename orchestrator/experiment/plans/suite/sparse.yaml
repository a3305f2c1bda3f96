# One sentence in three has an entity, and no source has seen English.
extends: ner.yaml
title: Sparse English entities
targets: [en-uner]
sources: [de, nl]
