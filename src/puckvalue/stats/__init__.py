"""Statistical and numerical methods that contain no hockey logic."""
