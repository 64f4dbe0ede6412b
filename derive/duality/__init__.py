"""From a primal problem to its Lagrangian, dual and KKT conditions."""
