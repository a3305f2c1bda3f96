"""The paper's settings that all contestants share."""

BATCH = 16  # sentences a step
CLIP = 5.0  # the gradients' largest norm
MU = 0.1  # the chance of a labelled step
