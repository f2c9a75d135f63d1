"""The exceptions that callers are expected to handle."""


class InputError(ValueError):
    """A config, file or argument cannot be used. The message names the cause and the remedy."""


class Diverged(ArithmeticError):
    """A fit reached a loss or a weight that is not finite."""
