"""Run with `python -m benchmarks`. Every figure is a ratio or a time from one run; docs/performance.md has them."""
