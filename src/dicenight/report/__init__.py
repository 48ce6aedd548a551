"""Words, figures and pages, made from summaries and traces."""
