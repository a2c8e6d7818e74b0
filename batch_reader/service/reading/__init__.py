"""Reading what a plan asks for: the loop over the reports, and the store that it fills."""
