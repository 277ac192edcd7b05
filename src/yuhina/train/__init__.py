"""Making a voice: a corpus from a teacher or from recordings, training, export and a report."""
