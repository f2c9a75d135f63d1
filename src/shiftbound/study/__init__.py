"""From a config to keyed tasks and jobs, and the store that holds their results."""
