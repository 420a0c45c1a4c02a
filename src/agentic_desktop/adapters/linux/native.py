"""Calling a C library."""

import ctypes
from typing import Any


def load(name: str, **signatures: tuple[Any, ...]) -> ctypes.CDLL:
    """Each signature is a function's result type, then its arguments'. Raises `OSError` if the library is missing."""
    library = ctypes.CDLL(name)
    for function, (result, *arguments) in signatures.items():
        getattr(library, function).restype = result
        getattr(library, function).argtypes = arguments
    return library
