"""Speed, as ratios from one run. Each module runs as `python -m benchmarks.NAME`, and exits 1 on a miss."""
