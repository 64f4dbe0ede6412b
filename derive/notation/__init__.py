"""Questions about the tree of a formula that need neither the prose nor the meanings of its letters."""
