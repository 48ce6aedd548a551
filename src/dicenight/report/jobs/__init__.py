"""The report of each job. A module or package here names its class `REPORT`."""
