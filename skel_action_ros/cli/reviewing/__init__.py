"""The parts of `skel-action review`."""
