"""The operations that models are written in, made fast for each kind of device."""
