"""Many runs at once: a row for each, and their totals."""
