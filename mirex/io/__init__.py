"""Lists, folders, tables, timelines and figures, and the places that results may go."""
