"""Forecasts of per-game series: the pooled model, ARIMA, backtests and streak tests."""
