"""What analyses share. Each package is a feature, which `DECLARATION` describes."""
