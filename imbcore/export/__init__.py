"""What a user takes away: a script, a report and files."""
