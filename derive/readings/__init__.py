"""The candidate readings of a document, their costs, and the search for the cheapest explanation."""
