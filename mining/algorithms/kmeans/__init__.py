"""K-means for short texts, on a sample that one process holds."""
