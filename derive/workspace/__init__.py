"""Notes on disk: finding them, their settings, checking many at once and writing fixes back."""
