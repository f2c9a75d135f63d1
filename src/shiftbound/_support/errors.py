"""The exceptions that callers are expected to handle."""


class InputError(ValueError):
    """A config, file or argument cannot be used. The message names the cause and the remedy.

    It is a `ValueError`. A command prints its message and exits with 2.

    Examples
    --------
    >>> import shiftbound
    >>> try:
    ...     shiftbound.load_study("nowhere")
    ... except shiftbound.InputError as error:
    ...     print("is not a study's folder" in str(error))
    True
    """


class Diverged(ArithmeticError):
    """A fit reached a loss or a weight that is not finite."""


class NotAligned(InputError):
    """No check model aligned the two domains, so proxy risk has no answer."""
