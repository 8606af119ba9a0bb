"""The default method on a stream."""
