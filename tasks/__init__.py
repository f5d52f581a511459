"""The Huey instance, its tasks and the worker."""
