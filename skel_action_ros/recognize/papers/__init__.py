"""The two published methods on a stream."""
