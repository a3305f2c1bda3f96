"""polyview beside its peers. Only the workers load a model: a child's peak memory starts at its parent's."""
