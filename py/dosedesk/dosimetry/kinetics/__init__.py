"""Activity against time in the cells and the medium, and the decays of every chain member."""

DEFAULT_STOCK_AGE_H = 24.0
