"""Errors whose messages are written for the user."""


class BipocoError(Exception):
    """Something the user or operator can put right; the message says what."""


class InputError(BipocoError):
    """The input can't be used, and trying again won't help."""


class LimitError(InputError):
    """The input is past a stated limit."""


class ModelError(BipocoError):
    """A model could not be fetched, built or loaded."""


class DeviceError(BipocoError):
    """The device that was asked for can't run the models."""
