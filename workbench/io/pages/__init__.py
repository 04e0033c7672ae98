"""Files about pages: boxes as COCO, and text and tables for spreadsheets."""
