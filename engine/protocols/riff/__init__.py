"""Riffing: rivals try to outdo each other, and each round's verdict sets how they answer next."""
