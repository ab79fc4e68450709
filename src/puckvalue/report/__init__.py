"""The offline HTML report, and its charts as Python functions."""
