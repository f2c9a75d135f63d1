"""From planned tasks to jobs, and from a job to stored results."""
