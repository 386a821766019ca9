"""The chat protocol. `protocol.py` folds the events, and a turn order from `orders.py` decides who speaks next."""
