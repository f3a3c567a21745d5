"""A job's parts, which `run` and the Celery tasks share: plan batches, put each through the stages, commit them."""
