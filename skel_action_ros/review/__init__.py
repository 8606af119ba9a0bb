"""See why an action fired or did not, and turn verdicts on that into a better model."""
