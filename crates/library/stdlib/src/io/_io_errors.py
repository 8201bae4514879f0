"""The exception of `io`, which has two bases and so cannot be a native class."""


class UnsupportedOperation(OSError, ValueError):
    __module__ = "io"
