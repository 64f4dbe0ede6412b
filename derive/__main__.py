"""`python -m derive` is the `dualcheck` command."""

import sys

from derive.cli import main

if __name__ == "__main__":
    sys.exit(main())
