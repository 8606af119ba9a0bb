"""Varied copies of examples, as other people and trackers would give them."""
