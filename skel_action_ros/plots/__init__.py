"""Reports, drawings and animations."""
