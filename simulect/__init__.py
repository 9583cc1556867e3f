"""The command line, and the wiring that runs all parts on one machine."""
