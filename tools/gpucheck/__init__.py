"""A folder that checks and times polyview on a machine with a GPU and no network."""
