"""Errors whose type tells the caller what to do. Their text is written for the user."""


class BeltlineError(Exception):
    """Something outside the program is wrong, such as a service that does not answer."""

    exit_status = 1


class InputError(BeltlineError, ValueError):
    """A file, option or message is wrong. Trying it again will not help."""

    exit_status = 2


class ModelMismatchError(InputError):
    """The model does not suit the sensor. The data is good, so it must wait for another model."""
