//! Chrome traces, tables and SQL.
