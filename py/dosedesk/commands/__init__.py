"""Cell dosimetry and linac beam tuning. A research tool, not a medical device."""
