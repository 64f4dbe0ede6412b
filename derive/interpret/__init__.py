"""Trees to meaning: symbols, shapes, problems and claims."""
