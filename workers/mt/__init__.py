"""The MT worker: text into other languages, by a model on this machine or by an endpoint."""
