"""What follows a company's name, as patterns in lower case."""

SURE_FORMS = "corp|corporation|inc|ltd|plc"
"""These mean nothing else."""

LEGAL_FORMS = f"{SURE_FORMS}|co|llc|nv"

NAME_ENDINGS = f"{LEGAL_FORMS}|ag|group|holdings|limited|sa"
"""With those that are often ordinary words."""
