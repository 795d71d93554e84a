"""Train the teacher, and build the student's corpus from its labels. It needs the `distil` extra."""
