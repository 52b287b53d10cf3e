SELECT drop_chunks('objects', older_than => now() - %(keep)s)
