"""The analyses. Each is a package, which `DECLARATION` describes. None imports another."""
