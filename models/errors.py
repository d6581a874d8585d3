"""The errors that ermcheck raises on purpose."""


class InputError(ValueError):
    """Something that the user gave cannot be used. The message names the cause."""


class Skip(Exception):
    """Raised by a measurement that cannot run here. The message says what is missing."""
