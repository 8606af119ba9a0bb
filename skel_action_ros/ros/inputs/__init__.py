"""Where skeletons come from: a driver's topic, or a bag."""
