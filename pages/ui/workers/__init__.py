"""Worker processes, where work that is long or large can be killed."""
