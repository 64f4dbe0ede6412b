"""Files to prose and formula trees, with source spans. Knows no optimisation."""
