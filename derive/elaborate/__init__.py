"""A tree in a scope to indexed expressions, with the liberties that were taken."""
