"""The hive rules and its simulated members once more, in NumPy, for many rooms at once.

Every array has one column a room. A set of members is a bit mask. The kernel takes only rooms in
which nothing leaves the window and nobody has an affinity, so salience is the same for every member
and cannot change who wins the floor. With three or more members some threshold is at most 0, and one
proposal outweighs the penalty for dominance, so such a room is never idle: salience is not needed at all.
"""
