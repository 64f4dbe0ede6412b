"""TeX macros: their definitions, and their expansion with every token tied to its source."""
