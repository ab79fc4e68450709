"""Table schemas, enumerations and rink geometry shared by all pipeline stages."""
