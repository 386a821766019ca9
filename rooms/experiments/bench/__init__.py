"""Benches and sweeps. `plan` says what to run, `chunks` runs it, and `totals` and `results` add it up."""
