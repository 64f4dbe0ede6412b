"""One reader for each kind of file. Each finds the prose, the formulas and the directives."""
