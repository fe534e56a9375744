"""`python -m ptolemy` is the `ptolemy` command."""

from ptolemy.cli import main

main()
