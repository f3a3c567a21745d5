"""The Celery application, the embedded pool and the command line."""
