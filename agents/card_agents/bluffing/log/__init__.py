"""The log of every decision, as Parquet files. Only this folder needs PyArrow."""
