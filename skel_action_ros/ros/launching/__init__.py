"""The graph of processes, and how it is started."""
