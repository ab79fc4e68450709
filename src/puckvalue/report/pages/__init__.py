"""One module for each page of the report, or for a section of one.

A chart has three parts: a function that computes its rows for a whole season, a `build_*_spec`
function, and the public function in `puckvalue.charts` that binds the two. The browser binds the
same rows to the same spec.
"""
