"""The tasks that several analyses share. A task is a function from artifacts to an artifact.

Planning imports these modules, so a task imports torch, and code that uses it, in its own body.
"""
