"""Questions that take several evaluations: audits, comparisons and sweeps."""
