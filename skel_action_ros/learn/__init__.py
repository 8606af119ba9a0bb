"""Training, teaching and evaluation."""
