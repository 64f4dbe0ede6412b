"""One file for each role that a formula can play: from a statement in a world to what it claims."""
