"""Reading Zerodha Console's downloads: `reader.read_download` turns a file into a Statement."""
