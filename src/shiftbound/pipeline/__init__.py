"""Studies: plan keyed tasks, run them in jobs, and publish their tables and figures."""
