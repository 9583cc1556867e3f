"""The mediator: it admits lectures and workers, plans routes, forwards streams and recovers from failures."""
