"""From claims to findings: prove, refute, repair."""
