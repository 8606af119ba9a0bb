"""The ROS side of `doctor`, `record`, `teach` and `watch`."""
