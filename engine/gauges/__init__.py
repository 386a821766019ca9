"""The gauges: who agrees with whom, and what is new.

A protocol tells `Relations` what each turn did. Closing a tick gives a `GaugeUpdate`, and `GaugeTotals` adds those up.
"""
