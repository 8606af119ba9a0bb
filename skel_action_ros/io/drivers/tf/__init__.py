"""Bodies that are published as TF frames, one a joint: by ROS4HRI, OpenNI and NiTE trackers."""
