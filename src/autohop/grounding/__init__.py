"""Whether passages bear a claim out, and with which sentences."""
