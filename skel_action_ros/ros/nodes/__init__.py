"""The two live nodes, and what they share."""
