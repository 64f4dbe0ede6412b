- id: dualcheck
  name: dualcheck
  description: Check the Lagrangians, duals and KKT conditions in notes.
  entry: dualcheck check
  language: python
  files: (?i)\.(tex|ltx|rnw|md|markdown|mdx|qmd|rmd|txt|rst|ipynb)$
  # dualcheck spreads the files over the cores itself.
  require_serial: true
