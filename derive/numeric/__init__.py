"""From a derivation and data to a numerical program, and its solution back to named variables."""
