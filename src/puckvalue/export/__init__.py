"""Export of tables to SQLite, CSV, Excel and Parquet files."""
