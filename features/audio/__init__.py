"""Files and arrays to one mono stream, at the times that a player shows."""
