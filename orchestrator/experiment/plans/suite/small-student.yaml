extends: unlike.yaml
title: Spanish entities, from mBERT to a smaller encoder
sources: [nl]
settings: {encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
methods: [sub]
