"""Tables from text, workbooks and Parquet files, before anything is known of their meaning."""
