"""Exact maximum-likelihood ARIMA for many short series. Importing `batch` loads numba."""
