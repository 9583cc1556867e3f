"""What is not live: measures and benchmarks."""
