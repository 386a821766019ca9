"""Comparing runs: forks, diffs, benches and tables of many runs."""
