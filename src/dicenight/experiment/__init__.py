"""Playing replications on any number of workers, and keeping them on disk."""
