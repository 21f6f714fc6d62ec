"""VADER and TextBlob scores for each row, and their totals by month and cluster."""
