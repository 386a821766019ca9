"""Playing a room: the loop that joins the engine, the seats and the transcript."""
