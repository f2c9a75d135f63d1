"""Keys, the graph of keyed tasks, and the store of their results."""
