"""Finding the command, its exit status, messages, and the settings of the process."""
