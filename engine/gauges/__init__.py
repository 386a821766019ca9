"""Who agrees with whom, and what is new.

A protocol tells `relations` what each turn did. As a tick closes that gives a `Beat`, and a `Tally` adds beats up into
the gauges. It imports events, `sight` and `text`, and no protocol.
"""
