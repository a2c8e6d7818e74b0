"""An untrusted report as HTML that can run nothing and load nothing."""
