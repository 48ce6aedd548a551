"""Reading, changing and validating scenarios."""
